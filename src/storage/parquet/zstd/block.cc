#include "storage/parquet/zstd/block.h"

#include <algorithm>

#include "storage/parquet/zstd/copies.h"

namespace riffle::zstd {
namespace {

/// Stronger than `[[likely]]`, which leaves the rare paths too many of the registers.
[[gnu::always_inline]] inline bool usually(bool holds) {
  return __builtin_expect_with_probability(static_cast<int64_t>(holds), 1, 0.999) != 0;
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

/// A usual sequence is copied in moves of a fixed size, which run over its end.
constexpr size_t usual_literals = 16;
constexpr size_t usual_size = 32;
static_assert(usual_literals + usual_size <= Buffer::padding);

}  // namespace

void BlockDecoder::start_frame(uint8_t* begin) {
  literals_.start_frame();
  codes_.start_frame();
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

  codes_.read(block);
  at_.bits = BackwardBits(block);
  at_.literal_state = codes_.literal().first_state(at_.bits);
  at_.offset_state = codes_.offset().first_state(at_.bits);
  at_.match_state = codes_.match().first_state(at_.bits);
  // In a column of numbers, most sequences are one value that shares bytes with a near one.
  goes_by_words_ = codes_.match().share_up_to(7) > 0.5 && codes_.offset().share_up_to(4) > 0.25;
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
    const FseTable::State& literal = codes_.literal()[at.literal_state];
    const FseTable::State& match = codes_.match()[at.match_state];
    const FseTable::State& offset = codes_.offset()[at.offset_state];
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
  const FseTable::Fields all = codes_.literal()[at_.literal_state].fields +
                               codes_.match()[at_.match_state].fields +
                               codes_.offset()[at_.offset_state].fields;
  expect_valid(std::cmp_equal(at_.bits.left(), all.all_bits() - all.state_bits()));
  run<false>(0, stop);
}

[[gnu::noinline, gnu::target("bmi,bmi2,ssse3")]] void BlockDecoder::copy_any(
    uint8_t* out, const uint8_t* literal, size_t literals, size_t size, size_t offset) {
  expect_valid(size <= static_cast<size_t>(limit_ - out) &&
               offset - 1 < static_cast<size_t>(out - frame_begin_) + literals);
  if (offset == 8 && literals < 8 && out - frame_begin_ >= 8) {
    return fill_words(out, size, blend(load<uint64_t>(literal), literals, load<uint64_t>(out - 8)));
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
