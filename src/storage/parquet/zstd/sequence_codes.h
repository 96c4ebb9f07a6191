#pragma once

// How the three fields of a sequence are coded (RFC 8878, section 3.1.1.3.2).

#include <array>
#include <initializer_list>

#include "storage/parquet/zstd/entropy.h"

namespace riffle::zstd {

/// A length is written as a symbol, which stands for a range of lengths, and a place in that.
struct LengthRange {
  uint32_t first = 0;
  uint8_t bits = 0;
};

/// The first symbols stand for one length each, from `least` on, and the last for `wide` ranges.
template <size_t Symbols>
constexpr auto length_ranges(uint32_t least, std::initializer_list<uint8_t> wide) {
  std::array<LengthRange, Symbols> ranges{};
  const size_t narrow = Symbols - wide.size();
  for (size_t symbol = 0; symbol < Symbols; ++symbol) {
    ranges[symbol] = {.first = least,
                      .bits = symbol < narrow ? uint8_t{0} : wide.begin()[symbol - narrow]};
    least += 1U << ranges[symbol].bits;
  }
  return ranges;
}

inline constexpr auto literal_lengths =
    length_ranges<36>(0, {1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
inline constexpr auto match_lengths =
    length_ranges<53>(3, {1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});

/// A symbol means its length if it has only one, and otherwise this plus its own number.
constexpr size_t is_range = 0x1000;

[[gnu::always_inline]] inline size_t read_length(size_t value, std::span<const LengthRange> ranges,
                                                 BackwardBits& bits) {
  if (value < is_range) return value;
  const LengthRange range = ranges[value - is_range];
  return range.first + bits.read(range.bits);
}

size_t read_sequence_count(Bytes& block);

class SequenceCodes {
 public:
  /// Forgets the codes, which a block may otherwise take over from an earlier one.
  void start_frame() { is_known_ = false; }
  /// Takes their descriptions off the front of `block`.
  void read(Bytes& block);

  const FseTable& literal() const { return literal_; }
  const FseTable& match() const { return match_; }
  /// Its symbols mean the number of an offset's bits below the highest.
  const FseTable& offset() const { return offset_; }

 private:
  FseTable literal_;
  FseTable match_;
  FseTable offset_;
  bool is_known_ = false;
};

}  // namespace riffle::zstd
