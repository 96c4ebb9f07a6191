#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "storage/parquet/bytes.h"
#include "storage/parquet/malformed.h"

namespace riffle::zstd {

inline void expect_valid(bool condition) { expect(condition, "a page does not decompress"); }

/// Removes the first `count` bytes and returns them.
inline Bytes take_front(Bytes& bytes, size_t count) {
  expect_valid(count <= bytes.size());
  return std::exchange(bytes, bytes.subspan(count)).first(count);
}

/// Takes a little-endian number off the front.
inline uint64_t take_number(Bytes& bytes, size_t width) {
  uint64_t number = 0;
  std::memcpy(&number, take_front(bytes, width).data(), width);
  return number;
}

/// Reads the bits of a stream from the last to the first. It loads whole words, which begin up to 7
/// bytes before the stream, in the headers of its frame and block.
class BackwardBits {
 public:
  /// So many can be had at once.
  static constexpr size_t most_bits = 56;

  BackwardBits() = default;
  explicit BackwardBits(Bytes bytes) : words_(bytes.data() - 7) {
    // The highest bit that is set marks the end.
    expect_valid(!bytes.empty() && bytes.back() != 0);
    left_ = (std::ssize(bytes) * 8) - std::countl_zero(bytes.back()) - 1;
  }

  /// Below 0 if it is overdrawn.
  int64_t left() const { return left_; }
  void skip(size_t count) { left_ -= static_cast<int64_t>(count); }

  /// The next bits, from the word's top down. It must not be overdrawn.
  uint64_t peek() const { return word() << (8 - (left_ & 7)); }

  /// The next `count` bits, in the low end of a word whose other bits mean nothing. It must not be
  /// overdrawn.
  uint64_t take(size_t count) {
    const uint64_t bits = word() >> ((static_cast<size_t>(left_ | 56) - count) & 63);
    skip(count);
    return bits;
  }

  uint32_t read(size_t count) {
    expect_valid(left_ >= 0);
    return static_cast<uint32_t>(take(count) & ((uint64_t{1} << count) - 1));
  }

 private:
  /// Its top byte has the boundary between the bits that are read and those that are left.
  uint64_t word() const { return load<uint64_t>(words_ + (left_ >> 3)); }

  const uint8_t* words_ = nullptr;
  int64_t left_ = 0;
};

}  // namespace riffle::zstd
