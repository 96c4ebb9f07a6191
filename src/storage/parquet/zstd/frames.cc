#include "storage/parquet/zstd/frames.h"

#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_d_stableOutBuffer.
#include <zstd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>
#include <optional>

#include "storage/parquet/zstd/block.h"

namespace riffle::zstd {
namespace {

/// Lends out decoders, since a new one costs more than a small page does. A page keeps its decoder
/// until it is done, and may move between threads meanwhile.
template <class Decoder>
class Lender {
 public:
  struct Return {
    void operator()(Decoder* decoder) const noexcept {
      for (std::atomic<Decoder*>& slot : idle) {
        Decoder* empty = nullptr;
        if (slot == nullptr && slot.compare_exchange_strong(empty, decoder)) return;
      }
      std::default_delete<Decoder>()(decoder);
    }
  };
  using Loan = std::unique_ptr<Decoder, Return>;

  static Loan borrow() {
    for (std::atomic<Decoder*>& slot : idle) {
      if (Decoder* decoder = slot == nullptr ? nullptr : slot.exchange(nullptr))
        return Loan(decoder);
    }
    return Loan(std::make_unique_for_overwrite<Decoder>().release());
  }

 private:
  /// Has no destructor, so a result that outlives main() can still return its decoders.
  static inline std::array<std::atomic<Decoder*>, 64> idle{};
};

/// How many bytes of a page have been read, and written.
struct Progress {
  size_t consumed = 0;
  size_t produced = 0;
};

/// Decodes a block at a time, straight into the page, which serves as its window.
class LibraryDecoder {
 public:
  LibraryDecoder() {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_stableOutBuffer, 1);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
  }

  void start() {
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
    asked_ = 1;
  }

  void step(StoredBytes& in, const Buffer& out, size_t wanted, Progress& at) {
    expect_valid(at.consumed < in.size());
    // It decodes all that it is given, so it gets only what it asked for: one more block.
    const size_t end = wanted == out.size() ? in.size() : std::min(at.consumed + asked_, in.size());
    ZSTD_inBuffer source{.src = in.at_least(end).data(), .size = end, .pos = at.consumed};
    ZSTD_outBuffer target{.dst = out.data(), .size = out.size(), .pos = at.produced};
    const size_t asked = ZSTD_decompressStream(context_.get(), &target, &source);
    expect_valid(ZSTD_isError(asked) == 0);
    asked_ = std::max<size_t>(asked, 1);
    at = {.consumed = source.pos, .produced = target.pos};
  }

  size_t held_bytes() const { return ZSTD_sizeof_DCtx(context_.get()); }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  size_t asked_ = 1;
};

/// A page is one or more frames, each a header and blocks (RFC 8878, section 3.1.1).
class FrameDecompressor final : public Decompressor {
 public:
  size_t decompress(StoredBytes& in, const Buffer& out, size_t wanted) override {
    // A page that is full must also be at the end of a frame.
    while (at_.produced < wanted || (wanted == out.size() && is_in_frame())) {
      if (library_) {
        library_->step(in, out, wanted, at_);
      } else if (blocks_ && !blocks_->is_done()) {
        at_.produced = static_cast<size_t>(blocks_->decode(out.data() + wanted) - out.data());
      } else if (has_more_blocks_) {
        start_block(in, out.span().subspan(at_.produced));
      } else {
        start_frame(in, out);
      }
      if (frame_end_ && !is_in_frame()) expect_valid(std::exchange(frame_end_, {}) == at_.produced);
    }
    return at_.produced;
  }

  size_t held_bytes() const override {
    return (blocks_ ? sizeof(BlockDecoder) : 0) + (library_ ? library_->held_bytes() : 0);
  }

 private:
  bool is_in_frame() const { return has_more_blocks_ || (blocks_ && !blocks_->is_done()); }

  Bytes take(StoredBytes& in, size_t count) {
    Bytes rest = in.at_least(at_.consumed + count).subspan(at_.consumed);
    at_.consumed += count;
    return take_front(rest, count);
  }

  void start_frame(StoredBytes& in, const Buffer& out) {
    constexpr uint8_t checksum_dictionary_and_reserved_bits = 0b1111;
    const Bytes start = take(in, 5);
    const uint8_t flags = start[4];
    if (load<uint32_t>(start.data()) != ZSTD_MAGICNUMBER ||
        (flags & checksum_dictionary_and_reserved_bits) != 0 || !__builtin_cpu_supports("bmi2")) {
      at_.consumed -= start.size();
      library_ = Lender<LibraryDecoder>::borrow();
      library_->start();
      return;
    }
    // The window's size is of no use, since the page is the window. Without it, there is the
    // content's.
    const bool has_window = (flags & 0x20) == 0;
    if (has_window) take(in, 1);
    if (const size_t width = size_t{1} << (flags >> 6); width > 1 || !has_window) {
      Bytes size = take(in, width);
      frame_end_ = at_.produced + take_number(size, width) + (width == 2 ? 256 : 0);
    }
    if (!blocks_) blocks_ = Lender<BlockDecoder>::borrow();
    blocks_->start_frame(out.data() + at_.produced);
    has_more_blocks_ = true;
  }

  void start_block(StoredBytes& in, std::span<uint8_t> room) {
    enum Kind : uint8_t { Plain, Repeated, Compressed };
    Bytes header_bytes = take(in, 3);
    const uint64_t header = take_number(header_bytes, 3);
    has_more_blocks_ = (header & 1) == 0;
    const uint64_t kind = header >> 1 & 3;
    const size_t size = header >> 3;
    room = room.first(std::min(room.size(), block_bytes));
    if (kind == Compressed) return blocks_->start_block(take(in, size), room);
    expect_valid((kind == Plain || kind == Repeated) && size <= room.size());
    if (kind == Plain) {
      std::ranges::copy(take(in, size), room.begin());
    } else {
      std::ranges::fill(room.first(size), take(in, 1)[0]);
    }
    at_.produced += size;
  }

  Progress at_;
  bool has_more_blocks_ = false;
  /// Where the header of the frame says that it ends, if it does.
  std::optional<size_t> frame_end_;
  Lender<BlockDecoder>::Loan blocks_;
  /// Once there is one, it has the rest of the page.
  Lender<LibraryDecoder>::Loan library_;
};

}  // namespace

std::unique_ptr<Decompressor> make_decompressor() { return std::make_unique<FrameDecompressor>(); }

}  // namespace riffle::zstd
