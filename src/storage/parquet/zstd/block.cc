#include "storage/parquet/zstd/block.h"

#include <algorithm>

#include "storage/parquet/copy_back.h"

namespace riffle::zstd {
namespace {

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

constexpr auto literal_lengths =
    length_ranges<36>(0, {1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
constexpr auto match_lengths =
    length_ranges<53>(3, {1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});

constexpr std::array<int16_t, 36> default_literal_shares = {4, 3, 2, 2, 2, 2, 2, 2, 2,  2,  2,  2,
                                                            2, 1, 1, 1, 2, 2, 2, 2, 2,  2,  2,  2,
                                                            2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1};
constexpr std::array<int16_t, 29> default_offset_shares = {
    1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1};
constexpr std::array<int16_t, 53> default_match_shares = {
    1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1};

/// A symbol means its length if it has only one, and otherwise this plus its own number.
constexpr size_t is_range = 0x1000;

template <size_t Symbols>
constexpr auto meanings_of(const std::array<LengthRange, Symbols>& ranges) {
  std::array<Meaning, Symbols> all{};
  for (size_t symbol = 0; symbol < Symbols; ++symbol) {
    const auto [first, bits] = ranges[symbol];
    all[symbol] = {static_cast<uint16_t>(bits == 0 ? first : is_range + symbol), bits};
  }
  return all;
}

constexpr auto literal_meanings = meanings_of(literal_lengths);
constexpr auto match_meanings = meanings_of(match_lengths);
/// An offset's symbol is the number of its bits below the highest. No page is large enough for 31.
constexpr auto offset_meanings = [] {
  std::array<Meaning, 31> all{};
  for (uint8_t bits = 0; Meaning& meaning : all) {
    meaning = {bits, bits};
    ++bits;
  }
  return all;
}();

/// What the format fixes about the code for one field of a sequence.
struct FieldFormat {
  std::span<const Meaning> symbols;
  int most_state_bits;
  std::span<const int16_t> default_shares;
  int default_state_bits;
};

constexpr FieldFormat literal_field{literal_meanings, 9, default_literal_shares, 6};
constexpr FieldFormat offset_field{offset_meanings, 8, default_offset_shares, 5};
constexpr FieldFormat match_field{match_meanings, 9, default_match_shares, 6};

void read_code(Bytes& block, uint64_t mode, const FieldFormat& format, bool has_earlier,
               FseTable& code) {
  enum Mode : uint8_t { Default, OneSymbol, Described, AsBefore };
  if (mode == AsBefore) return expect_valid(has_earlier);
  if (mode == Described) return code.read(block, format.most_state_bits, format.symbols);
  if (mode == Default) {
    return code.build(format.default_shares, format.default_state_bits, format.symbols);
  }
  const uint64_t symbol = take_number(block, 1);
  expect_valid(symbol < format.symbols.size());
  code.build(std::array<int16_t, 1>{1}, 0, format.symbols.subspan(symbol));
}

size_t read_sequence_count(Bytes& block) {
  const size_t first = take_number(block, 1);
  if (first < 0x80) return first;
  if (first == 0xFF) return 0x7F00 + take_number(block, 2);
  return ((first - 0x80) << 8) + take_number(block, 1);
}

/// Stronger than `[[likely]]`, which leaves the rare paths too many of the registers.
[[gnu::always_inline]] inline bool usually(bool holds) {
  return __builtin_expect_with_probability(static_cast<int64_t>(holds), 1, 0.999) != 0;
}

[[gnu::always_inline]] inline size_t read_length(size_t value, std::span<const LengthRange> ranges,
                                                 BackwardBits& bits) {
  if (value < is_range) return value;
  const LengthRange range = ranges[value - is_range];
  return range.first + bits.read(range.bits);
}

/// Takes a state's bits off the low end of `word`, and returns the state that they lead to.
[[gnu::target("bmi,bmi2")]] inline size_t follow(const FseTable::State& state, uint64_t& word) {
  // BZHI clears all but so many low bits. It and the shift heed only the low end of their count.
  const size_t next =
      state.next + __builtin_ia32_bzhi_si(static_cast<uint32_t>(word), state.fields.word);
  word >>= state.fields.word & 63;
  return next;
}

/// Puts a sequence's offset first among the last three. As it is written, 1 to 3 name one of those.
/// Without literals the latest would only lengthen the match before, so each then names the next,
/// and 3 names the latest less one. That rare case gives 0 here.
///
/// Which it is cannot be foreseen, and compilers would make branches of the choice.
inline void note_offset(size_t written, size_t literals, size_t& latest, size_t& second,
                        size_t& third) {
  size_t offset = written - 3;
  asm("cmp $3, %[rank]; cmove %[third], %[offset]; cmovae %[second], %[third];"
      "cmp $2, %[rank]; cmove %[second], %[offset]; cmovae %[latest], %[second];"
      "cmovb %[latest], %[offset]"
      : [offset] "+&r"(offset), [second] "+&r"(second), [third] "+&r"(third)
      : [rank] "r"(written + (literals == 0 ? 1 : 0)), [latest] "r"(latest)
      : "cc");
  latest = offset;
}

/// The first `count` bytes of `head`, and the others of `tail`.
[[gnu::target("bmi,bmi2")]] inline uint64_t blend(uint64_t head, size_t count, uint64_t tail) {
  return tail ^ __builtin_ia32_bzhi_di(head ^ tail, 8 * count);
}

/// For each period below 16, the places in it of 16 bytes, and how many of those are whole periods.
struct Period {
  std::array<uint8_t, 16> places;
  uint8_t stride;
};

constexpr auto periods = [] {
  std::array<Period, 16> all{};
  for (size_t period = 1; period < all.size(); ++period) {
    for (size_t i = 0; i < 16; ++i) all[period].places[i] = static_cast<uint8_t>(i % period);
    all[period].stride = static_cast<uint8_t>(16 - (16 % period));
  }
  return all;
}();

/// Writes `size` bytes that each equal the one `offset` before, and up to 15 more.
[[gnu::target("bmi,bmi2,ssse3")]] inline void repeat(uint8_t* to, size_t offset, size_t size) {
  constexpr size_t long_match = 256;
  const uint8_t* const from = to - offset;
  const uint8_t* const end = to + size;
  if (size >= long_match) {
    // Each copy doubles what there is to copy from.
    while (to < end) to = std::copy_n(from, std::min(to - from, end - to), to);
  } else if (offset < periods.size()) {
    const auto& [places, stride] = periods[offset];
    using Vector = char __attribute__((vector_size(16)));
    const Vector pattern =
        __builtin_ia32_pshufb128(load<Vector>(from), load<Vector>(places.data()));
    for (; to < end; to += stride) std::memcpy(to, &pattern, sizeof pattern);
  } else {
    copy_back(to, offset, size);
  }
}

/// A usual sequence is copied in moves of a fixed size, which run over its end.
constexpr size_t usual_literals = 16;
constexpr size_t usual_size = 32;
static_assert(usual_literals + usual_size <= Buffer::padding);

}  // namespace

void BlockDecoder::start_frame(uint8_t* begin) {
  literals_.start_frame();
  has_codes_ = false;
  is_done_ = true;
  frame_begin_ = begin;
  at_ = {};
}

void BlockDecoder::start_block(Bytes block, std::span<uint8_t> out) {
  literals_.start_block(block);
  is_done_ = false;
  limit_ = out.data() + out.size();
  at_.out = out.data();
  at_.literal = literals_.data();
  at_.sequences = read_sequence_count(block);
  if (at_.sequences == 0) return expect_valid(block.empty());

  const uint64_t modes = take_number(block, 1);
  expect_valid((modes & 3) == 0);
  read_code(block, modes >> 6, literal_field, has_codes_, literal_code_);
  read_code(block, modes >> 4 & 3, offset_field, has_codes_, offset_code_);
  read_code(block, modes >> 2 & 3, match_field, has_codes_, match_code_);
  has_codes_ = true;
  at_.bits = BackwardBits(block);
  at_.literal_state = literal_code_.first_state(at_.bits);
  at_.offset_state = offset_code_.first_state(at_.bits);
  at_.match_state = match_code_.first_state(at_.bits);
  // In a column of numbers, most sequences are one value that shares bytes with a near one.
  goes_by_words_ = match_code_.share_up_to(7) > 0.5 && offset_code_.share_up_to(4) > 0.25;
}

// A load from bytes that several recent stores have written must wait until those are done, which
// takes as long as all the rest of a sequence. So by words, a short sequence is one load and one
// store.
template <bool ByWords>
[[gnu::target("bmi,bmi2")]] void BlockDecoder::run(size_t spared, const uint8_t* stop) {
  // A copy, so that writing a byte cannot change it, as far as the compiler knows.
  Cursor at = at_;
  size_t count = at.sequences - spared;
  for (; count > 0 && at.out < stop; --count) {
    expect_valid(at.bits.left() >= 0);
    const FseTable::State& literal = literal_code_[at.literal_state];
    const FseTable::State& match = match_code_[at.match_state];
    const FseTable::State& offset = offset_code_[at.offset_state];
    const FseTable::Fields lengths = literal.fields + match.fields;
    const FseTable::Fields all = lengths + offset.fields;
    size_t literals = literal.fields.value();
    size_t size = lengths.value();
    const size_t offset_bits = offset.fields.value();
    // The stream has the extra bits of offset, match and literals, and then those for the states.
    uint64_t word = 0;
    if (usually(size < is_range)) {
      word = at.bits.take(all.all_bits());
    } else {
      word = uint64_t{at.bits.read(offset_bits)} << all.state_bits();
      size = read_length(match.fields.value(), match_lengths, at.bits);
      literals = read_length(literals, literal_lengths, at.bits);
      size += literals;
      word |= at.bits.read(all.state_bits());
    }
    at.offset_state = follow(offset, word);
    at.match_state = follow(match, word);
    at.literal_state = follow(literal, word);
    note_offset(__builtin_ia32_bzhi_di(word, offset_bits) | size_t{1} << offset_bits, literals,
                at.latest, at.second, at.third);

    const bool is_within = at.latest <= static_cast<size_t>(at.out - frame_begin_);
    if (ByWords && usually(size <= 8) && usually(at.latest >= 8) && usually(is_within)) {
      const uint64_t bytes =
          blend(load<uint64_t>(at.literal), literals, load<uint64_t>(at.out - at.latest));
      std::memcpy(at.out, &bytes, sizeof bytes);
    } else if (usually(literals <= usual_literals) && usually(size <= usual_size) &&
               usually(at.latest >= size) && usually(is_within)) {
      uint8_t* const to = at.out + literals;
      move_16_bytes(at.out, at.literal);
      move_16_bytes(to, to - at.latest);
      move_16_bytes(to + 16, to - at.latest + 16);
    } else {
      if (at.latest == 0) at.latest = at.second - 1;
      copy_any(at.out, at.literal, literals, size, at.latest);
    }
    at.out += size;
    at.literal += literals;
  }
  at.sequences = count + spared;
  at_ = at;
}

uint8_t* BlockDecoder::decode(const uint8_t* wanted) {
  // A block that fills its room must also end there.
  const uint8_t* const stop = wanted < limit_ ? wanted : limit_ + 1;
  literals_.require(used_literals() + static_cast<size_t>(stop - at_.out) + usual_literals);
  const auto run_most = goes_by_words_ ? &BlockDecoder::run<true> : &BlockDecoder::run<false>;
  if (at_.sequences > 1) (this->*run_most)(1, stop);
  if (at_.sequences == 1 && at_.out < stop) run_last(stop);
  expect_valid(at_.out <= limit_ && used_literals() <= literals_.size());
  if (at_.sequences > 0 || at_.out >= stop) return at_.out;

  const size_t rest = literals_.size() - used_literals();
  expect_valid(rest <= static_cast<size_t>(limit_ - at_.out));
  const size_t count = std::min(rest, static_cast<size_t>(stop - at_.out));
  at_.out = std::copy_n(at_.literal, count, at_.out);
  at_.literal += count;
  is_done_ = count == rest;
  return at_.out;
}

/// The stream ends where the bits for the next states would begin.
void BlockDecoder::run_last(const uint8_t* stop) {
  const FseTable::Fields all = literal_code_[at_.literal_state].fields +
                               match_code_[at_.match_state].fields +
                               offset_code_[at_.offset_state].fields;
  expect_valid(std::cmp_equal(at_.bits.left(), all.all_bits() - all.state_bits()));
  run<false>(0, stop);
}

[[gnu::noinline, gnu::target("bmi,bmi2,ssse3")]] void BlockDecoder::copy_any(
    uint8_t* out, const uint8_t* literal, size_t literals, size_t size, size_t offset) {
  expect_valid(size <= static_cast<size_t>(limit_ - out) &&
               offset - 1 < static_cast<size_t>(out - frame_begin_) + literals);
  if (offset == 8 && literals < 8 && out - frame_begin_ >= 8) {
    // One number, over and over.
    const uint64_t value = blend(load<uint64_t>(literal), literals, load<uint64_t>(out - 8));
    const uint64_t two __attribute__((vector_size(16))) = {value, value};
    for (const uint8_t* const end = out + size; out < end; out += 4 * sizeof two) {
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) std::memcpy(out + (i * sizeof two), &two, sizeof two);
    }
    return;
  }
  uint8_t* to = out + literals;
  if (literals <= usual_literals) {
    move_16_bytes(out, literal);
  } else {
    literals_.require(static_cast<size_t>(literal - literals_.data()) + literals);
    std::memcpy(out, literal, literals);
  }
  repeat(to, offset, size - literals);
}

}  // namespace riffle::zstd
