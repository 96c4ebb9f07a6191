#pragma once

#include <array>

#include "base/buffer.h"
#include "storage/parquet/zstd/entropy.h"

namespace riffle::zstd {

/// The most that a block holds, or decodes to.
constexpr size_t block_bytes = size_t{128} << 10;

/// The bytes of a block that repeat nothing (RFC 8878, section 3.1.1.3.1), decoded from the front
/// as far as they are needed.
class Literals {
 public:
  /// Huffman codes, and the room that is left for their bytes.
  struct Stream {
    BackwardBits bits;
    uint8_t* out = nullptr;
    const uint8_t* end = nullptr;
  };

  /// Forgets the code, which a block may otherwise take over from an earlier one.
  void start_frame() { has_code_ = false; }
  /// Takes the literals off the front of a block, which must outlive their use.
  void start_block(Bytes& block);

  size_t size() const { return size_; }
  /// A block's worth may be read from here, and a Buffer's padding, even if they mean nothing.
  const uint8_t* data() const { return decoded_.data(); }

  /// Decodes the first `count`, or all if there are fewer.
  void require(size_t count) {
    if (count > ready_ && ready_ < size_) decode(std::min(count, size_));
  }

 private:
  enum class Kind : uint8_t { Plain, Repeated, Coded, CodedAsBefore };

  void decode(size_t count);
  void decode_four_streams();

  Kind kind_ = Kind::Plain;
  size_t size_ = 0;
  size_t ready_ = 0;
  Bytes bytes_;

  bool has_code_ = false;
  HuffmanTable code_;
  /// One has all the literals, or four have a quarter each.
  std::array<Stream, 4> streams_;
  bool has_four_streams_ = false;

  std::array<uint8_t, block_bytes + Buffer::padding> decoded_{};
};

}  // namespace riffle::zstd
