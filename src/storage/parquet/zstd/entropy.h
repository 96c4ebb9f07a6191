#pragma once

// Zstandard's two entropy codes, as RFC 8878 describes them in section 4.

#include <array>
#include <cstdint>
#include <span>

#include "storage/parquet/zstd/bits.h"

namespace riffle::zstd {

/// What a symbol stands for, and how many further bits of the stream belong to it.
struct Meaning {
  uint16_t value = 0;
  uint8_t extra_bits = 0;
};

/// A finite-state entropy code. Each state stands for a symbol and leads to a range of states.
class FseTable {
 public:
  static constexpr int most_state_bits = 9;
  static constexpr size_t most_symbols = 64;

  /// Three numbers in a word, so that one addition sums each of them over several states.
  struct Fields {
    uint32_t word;

    Fields operator+(Fields other) const { return {word + other.word}; }
    /// How many bits choose the next state.
    size_t state_bits() const { return word & 0xFF; }
    /// Those and the symbol's extra bits.
    size_t all_bits() const { return word >> 8 & 0xFF; }
    size_t value() const { return word >> 16; }
  };

  struct State {
    Fields fields;
    /// The first of the states that it leads to.
    uint32_t next;
  };

  /// `shares` are each symbol's number of states, where -1 is one state for a rare symbol. They
  /// must add up to 2 to the power of `state_bits`.
  [[gnu::target("lzcnt")]] void build(std::span<const int16_t> shares, int state_bits,
                                      std::span<const Meaning> symbols);
  /// Takes a description off the front of `bytes`, which must lie in a Buffer.
  void read(Bytes& bytes, int most_bits, std::span<const Meaning> symbols);

  const State& operator[](size_t state) const { return states_[state]; }
  uint32_t first_state(BackwardBits& bits) const { return bits.read(state_bits_); }
  uint32_t next_state(size_t state, BackwardBits& bits) const {
    return states_[state].next + bits.read(states_[state].fields.state_bits());
  }

  /// About how often a symbol's value is at most `value`.
  double share_up_to(size_t value) const;

 private:
  size_t state_bits_ = 0;
  std::array<State, size_t{1} << most_state_bits> states_{};
};

class HuffmanTable {
 public:
  static constexpr int most_bits = 11;

  /// Takes a description off the front of `bytes`, which must lie in a Buffer.
  void read(Bytes& bytes);

  /// Shifts a code out of the top of `bits`, and returns its symbol.
  uint8_t decode(uint64_t& bits) const {
    const uint16_t code = codes_[bits >> (64 - most_bits)];
    bits <<= code & 63;
    return static_cast<uint8_t>(code >> 8);
  }

  /// Prepares decode_pair(), which pays for many short codes.
  void find_pairs();

  /// Like decode(), but takes a second code too if both are short. Writes two bytes, and returns
  /// the end of those that count.
  uint8_t* decode_pair(uint64_t& bits, uint8_t* out) const {
    const Pair& pair = pairs_[bits >> (64 - most_bits)];
    const size_t count = pair.count;
    bits <<= pair.bits;
    std::memcpy(out, &pair, 2);
    return out + count;
  }

 private:
  struct Pair {
    uint8_t first;
    uint8_t second;
    uint8_t bits;
    uint8_t count;
  };

  /// A symbol, above the length of its code.
  std::array<uint16_t, size_t{1} << most_bits> codes_{};
  std::array<Pair, size_t{1} << most_bits> pairs_{};
};

}  // namespace riffle::zstd
