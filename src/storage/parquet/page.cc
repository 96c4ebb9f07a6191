#include "storage/parquet/page.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "storage/parquet/malformed.h"
#include "storage/remote_reads.h"

namespace riffle {
namespace {

size_t share_of(size_t bytes, double share) {
  return std::min(bytes, static_cast<size_t>(std::ceil(static_cast<double>(bytes) * share)));
}

uint32_t extend_crc(uint32_t crc, Bytes bytes) {
  return static_cast<uint32_t>(crc32_z(crc, bytes.data(), bytes.size()));
}

PageHeader read_page_header(StoredBytes& stored, size_t first_read) {
  for (Bytes bytes = stored.at_least(first_read);; bytes = stored.at_least(bytes.size() * 2)) {
    if (std::optional<PageHeader> header = parse_page_header(bytes)) {
      header->statistics = {};
      return *header;
    }
    expect(!stored.is_whole(), "a page header is cut short");
  }
}

}  // namespace

Page::Page(FileHandle& file, Extent extent, Codec codec, double share)
    : counters_(file.counters()) {
  want(file, {extent.offset, extent.offset + extent.size});
  StoredBytes& stored = stored_.emplace(file, extent);
  header_ = read_page_header(stored, std::max<size_t>(share_of(extent.size, share), 1));
  ++counters_.pages_read;
  const size_t level_bytes = size_t{header_.repetition_bytes} + header_.definition_bytes;
  expect(header_.compressed_bytes <= extent.size - header_.header_bytes &&
             level_bytes <= std::min(header_.compressed_bytes, header_.uncompressed_bytes),
         "the sizes in a page header do not fit the page");

  const size_t skipped = header_.header_bytes + level_bytes;
  const Bytes levels = stored.at_least(skipped).subspan(header_.header_bytes, level_bytes);
  if (header_.crc) levels_crc_ = extend_crc(0, levels);
  if (!levels.empty()) {
    levels_ = Buffer::allocate(levels.size());
    std::ranges::copy(levels, levels_.data());
    counters_.bytes_decompressed += levels_.size();
  }
  stored.narrow(skipped, header_.compressed_bytes - level_bytes);

  const size_t size = header_.uncompressed_bytes - level_bytes;
  // Old versions of Arrow compressed pages that they flagged as uncompressed.
  if (codec != Codec::UNCOMPRESSED && (header_.is_compressed || size != stored.size())) {
    decompressor_ = make_decompressor(codec, stored.size(), size);
    body_ = allocate_end_aligned(size);
  } else {
    expect(size == stored.size(), "an uncompressed page has two sizes");
    body_ = stored.buffer();
  }
}

void Page::require_share(double share) { require(share_of(body_.size(), share)); }

void Page::extend(size_t bytes) {
  expect(bytes <= body_.size() && stored_, "a page ends before its values do");
  StoredBytes& stored = *stored_;
  // Decoders ask for a few bytes at a time, and each step has a cost of its own.
  constexpr size_t first_step = 1024;
  constexpr size_t least_step = 4096;
  size_t wanted =
      std::max(bytes, ready_ == 0 ? first_step : ready_ + std::max(least_step, ready_ / 8));
  if (wanted + least_step > body_.size()) wanted = body_.size();
  const double share = static_cast<double>(wanted) / static_cast<double>(body_.size());
  stored.at_least(decompressor_ ? share_of(stored.size(), share) : wanted);
  check_crc(stored);
  const size_t ready = decompressor_ ? decompressor_->decompress(stored, body_, wanted) : wanted;
  if (ready == body_.size()) stored.at_least(stored.size());
  check_crc(stored);
  counters_.bytes_decompressed += ready - ready_;
  ready_ = ready;
  if (ready_ == body_.size()) {
    decompressor_.reset();
    stored_.reset();
  }
}

void Page::check_crc(StoredBytes& stored) {
  if (!header_.crc || !stored.is_whole()) return;
  expect(extend_crc(levels_crc_, stored.at_least(0)) == header_.crc,
         "a page does not match its checksum");
  header_.crc.reset();
}

void Page::replace_body(Buffer body) {
  body_ = std::move(body);
  ready_ = body_.size();
  heap_.reset();
}

const StringHeap& Page::heap() {
  if (!heap_) heap_ = std::make_shared<const std::vector<Buffer>>(1, body_);
  return heap_;
}

size_t Page::held_bytes() const {
  const size_t kept = body_.held_bytes() + levels_.held_bytes();
  if (!decompressor_ || !stored_) return kept;
  return kept + stored_->buffer().held_bytes() + decompressor_->held_bytes();
}

}  // namespace riffle
