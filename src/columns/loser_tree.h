#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace riffle {

/// Merges sorted ranges of one array of words, and writes the words' positions in merged order.
///
/// A tree entry is a word with its range's number in the low bits, so playing a match is one min
/// and one max, with no branch to mispredict:
///
///     | exhausted | word | range |
///
/// Equal words go to `tie_breaker(position, position)`, which returns a negative, zero or positive
/// number, unless `Exact` says that equal words are equal rows. Then the earlier range wins.
template <bool Exact, class TieBreaker>
class LoserTree {
 public:
  /// The bits that words may use.
  static int word_bits(size_t ranges) { return 63 - std::bit_width(ranges - 1); }

  /// Range i ends at ends[i], where the next begins.
  LoserTree(const uint64_t* words, std::span<const uint32_t> ends, TieBreaker tie_breaker)
      : words_(words),
        leaves_(std::bit_ceil(ends.size())),
        range_bits_(std::countr_zero(leaves_)),
        cursors_(leaves_),
        losers_(leaves_),
        tie_breaker_(std::move(tie_breaker)) {
    for (size_t i = 0; i < ends.size(); ++i) {
      cursors_[i] = {.next = i == 0 ? 0 : ends[i - 1], .end = ends[i]};
    }
  }

  void merge(std::span<uint32_t> out) {
    constexpr size_t long_streak = 8;
    uint64_t winner = build(1);
    size_t streak = 0;
    size_t previous = 0;
    for (uint32_t *next = out.data(), *end = next + out.size(); next < end;) {
      const size_t range = range_of(winner);
      Cursor& cursor = cursors_[range];
      *next++ = cursor.next++;
      streak = (streak + 1) * (range == previous ? 1 : 0);
      previous = range;
      if (streak >= long_streak) [[unlikely]] {
        const uint32_t stretch = stretch_end(range) - cursor.next;
        std::iota(next, next + stretch, cursor.next);
        next += stretch;
        cursor.next += stretch;
      }
      winner = head(range);
      for (size_t node = (leaves_ + range) / 2; node > 0; node /= 2) play(winner, losers_[node]);
    }
  }

 private:
  struct Cursor {
    uint32_t next = 0;
    uint32_t end = 0;
  };

  size_t range_of(uint64_t entry) const { return entry & (leaves_ - 1); }
  uint64_t entry(size_t range, uint32_t position) const {
    return words_[position] << range_bits_ | range;
  }
  uint64_t head(size_t range) const {
    const Cursor cursor = cursors_[range];
    if (cursor.next < cursor.end) return entry(range, cursor.next);
    return uint64_t{1} << 63 | range << range_bits_ | range;
  }

  /// Whether entry `a`, which stands for `position`, comes before the head `b` of another range.
  bool beats(uint64_t a, uint32_t position, uint64_t b) const {
    if (!Exact && (a ^ b) < leaves_) {
      if (const int order = tie_breaker_(position, cursors_[range_of(b)].next)) return order < 0;
    }
    return a < b;
  }

  void play(uint64_t& winner, uint64_t& loser) const {
    const uint64_t a = winner;
    const uint64_t b = loser;
    if (!Exact && (a ^ b) < leaves_) [[unlikely]] {
      if (!beats(a, cursors_[range_of(a)].next, b)) std::swap(winner, loser);
    } else {
      winner = std::min(a, b);
      loser = a ^ b ^ winner;
    }
  }

  uint64_t build(size_t node) {
    if (node >= leaves_) return head(node - leaves_);
    uint64_t winner = build(2 * node);
    losers_[node] = build(2 * node + 1);
    play(winner, losers_[node]);
    return winner;
  }

  /// Gallops to where the winning `range` falls behind the best of the others.
  uint32_t stretch_end(size_t range) const {
    const Cursor cursor = cursors_[range];
    size_t node = (leaves_ + range) / 2;
    if (node == 0) return cursor.end;
    uint64_t rival = losers_[node];
    for (node /= 2; node > 0; node /= 2) {
      uint64_t other = losers_[node];
      play(rival, other);
    }
    const auto wins = [&](uint32_t position) {
      return position < cursor.end && beats(entry(range, position), position, rival);
    };
    uint32_t end = cursor.next;
    uint32_t step = 1;
    for (; wins(end + step - 1); step *= 2) end += step;
    for (step /= 2; step > 0; step /= 2) end += wins(end + step - 1) ? step : 0;
    return end;
  }

  const uint64_t* words_;
  size_t leaves_;
  int range_bits_;
  std::vector<Cursor> cursors_;
  std::vector<uint64_t> losers_;
  TieBreaker tie_breaker_;
};

}  // namespace riffle
