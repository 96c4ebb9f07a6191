#include "storage/parquet/decompressor.h"

#define ZLIB_CONST
#include <arrow/util/compression.h>
#include <lz4.h>
#include <parquet/exception.h>
#include <parquet/types.h>
#include <zlib.h>

#include <algorithm>
#include <new>

#include "storage/parquet/malformed.h"
#include "storage/parquet/snappy.h"
#include "storage/parquet/zstd/frames.h"

namespace riffle {
namespace {

constexpr const char* bad_data = "a page does not decompress";

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor() {
    constexpr int gzip_or_zlib_header = 32;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_or_zlib_header) != Z_OK) throw std::bad_alloc();
  }
  GzipDecompressor(const GzipDecompressor&) = delete;
  GzipDecompressor& operator=(const GzipDecompressor&) = delete;
  ~GzipDecompressor() override { inflateEnd(&stream_); }

  size_t decompress(StoredBytes& in, const Buffer& out, size_t wanted) override {
    while (produced_ < wanted) {
      const Bytes source = in.at_least(consumed_ + 1).subspan(consumed_);
      stream_.next_in = source.data();
      stream_.avail_in = static_cast<uInt>(source.size());
      stream_.next_out = out.data() + produced_;
      stream_.avail_out = static_cast<uInt>(wanted - produced_);
      const int status = inflate(&stream_, Z_NO_FLUSH);
      expect(status == Z_OK || status == Z_STREAM_END, bad_data);
      consumed_ += source.size() - stream_.avail_in;
      produced_ = wanted - stream_.avail_out;
      // A page may be several gzip members, one after another.
      if (status == Z_STREAM_END) inflateReset(&stream_);
    }
    return produced_;
  }

  size_t held_bytes() const override { return size_t{1} << MAX_WBITS; }

 private:
  z_stream stream_{};
  size_t consumed_ = 0;
  size_t produced_ = 0;
};

/// LZ4 can stop but not go on, so each call starts afresh, and goes several times as far.
class Lz4Decompressor final : public Decompressor {
 public:
  size_t decompress(StoredBytes& in, const Buffer& out, size_t wanted) override {
    wanted = std::max(wanted, produced_ * 8);
    if (wanted > out.size() / 4) wanted = out.size();
    const Buffer target = produced_ == 0 ? out : Buffer::allocate(wanted);
    const int size = static_cast<int>(wanted);
    // No prefix takes more than this to encode, unless it ends within a very long literal.
    Bytes source = in.at_least(wanted == out.size() ? in.size() : LZ4_COMPRESSBOUND(wanted));
    while (LZ4_decompress_safe_partial(reinterpret_cast<const char*>(source.data()),
                                       target.data<char>(), static_cast<int>(source.size()), size,
                                       size) != size) {
      expect(!in.is_whole(), bad_data);
      source = in.at_least(source.size() * 2);
    }
    if (produced_ != 0) {
      std::memcpy(out.data() + produced_, target.data() + produced_, wanted - produced_);
    }
    produced_ = wanted;
    return produced_;
  }

 private:
  size_t produced_ = 0;
};

class WholePageDecompressor final : public Decompressor {
 public:
  explicit WholePageDecompressor(Codec codec) : codec_(parquet::GetCodec(codec)) {}

  size_t decompress(StoredBytes& in, const Buffer& out, size_t /*wanted*/) override {
    const Bytes source = in.at_least(in.size());
    const auto size = static_cast<int64_t>(out.size());
    const arrow::Result<int64_t> produced =
        codec_->Decompress(static_cast<int64_t>(source.size()), source.data(), size, out.data());
    expect(produced.ok() && *produced == size, bad_data);
    return out.size();
  }

 private:
  std::unique_ptr<arrow::util::Codec> codec_;
};

}  // namespace

std::unique_ptr<Decompressor> make_decompressor(Codec codec, size_t compressed_bytes,
                                                size_t uncompressed_bytes) {
  const auto expect_ratio_within = [&](size_t best_ratio) {
    expect(uncompressed_bytes <= compressed_bytes * best_ratio, "a page has an impossible size");
  };
  switch (codec) {
    case Codec::SNAPPY:
      expect_ratio_within(22);
      return make_snappy_decompressor();
    case Codec::ZSTD:
      expect_ratio_within(32768);
      return zstd::make_decompressor();
    case Codec::GZIP:
      expect_ratio_within(1032);
      return std::make_unique<GzipDecompressor>();
    case Codec::LZ4:
      expect_ratio_within(255);
      return std::make_unique<Lz4Decompressor>();
    case Codec::LZ4_HADOOP:
      expect_ratio_within(255);
      [[fallthrough]];
    default:
      return std::make_unique<WholePageDecompressor>(codec);
  }
}

}  // namespace riffle
