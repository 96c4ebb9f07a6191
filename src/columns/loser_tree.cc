#include "columns/loser_tree.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace riffle {
namespace {

/// An entry is a word with its range's number in the low bits, so playing a match is one min and
/// one max, with no branch to mispredict:
///
///     | exhausted | word | range |
class LoserTree {
 public:
  LoserTree(const uint64_t* words, std::span<const uint32_t> ends)
      : words_(words),
        leaves_(std::bit_ceil(ends.size())),
        range_bits_(std::countr_zero(leaves_)),
        cursors_(leaves_),
        losers_(leaves_) {
    for (size_t range = 0; range < ends.size(); ++range) {
      cursors_[range] = {.next = range == 0 ? 0 : ends[range - 1], .end = ends[range]};
    }
  }

  bool merge(uint32_t* out, const uint32_t* end) {
    constexpr size_t long_streak = 2;
    // A match costs about as much as sorting this many rows.
    constexpr size_t rows_per_match = 6;
    constexpr size_t trial_matches = 256;
    const uint32_t* const begin = out;
    uint64_t winner = build(1);
    size_t streak = 0;
    size_t previous = 0;
    for (size_t matches = 0; out < end; ++matches) {
      if (matches > trial_matches + static_cast<size_t>(out - begin) / rows_per_match) return false;
      const size_t range = winner & (leaves_ - 1);
      Cursor& cursor = cursors_[range];
      *out++ = cursor.next++;
      streak = (streak + 1) * (range == previous ? 1 : 0);
      previous = range;
      if (streak >= long_streak) {
        const uint32_t stretch = stretch_end(range) - cursor.next;
        std::iota(out, out + stretch, cursor.next);
        out += stretch;
        cursor.next += stretch;
      }
      winner = entry(range, cursor.next);
      for (size_t node = (leaves_ + range) / 2; node > 0; node /= 2) play(winner, losers_[node]);
    }
    return true;
  }

 private:
  struct Cursor {
    uint32_t next = 0;
    uint32_t end = 0;
  };

  static constexpr uint64_t exhausted = uint64_t{1} << 63;

  static void play(uint64_t& winner, uint64_t& loser) {
    const uint64_t both = winner ^ loser;
    winner = std::min(winner, loser);
    loser = both ^ winner;
  }

  uint64_t entry(size_t range, uint32_t position) const {
    return position < cursors_[range].end ? words_[position] << range_bits_ | range : exhausted;
  }

  uint64_t build(size_t node) {
    if (node >= leaves_) return entry(node - leaves_, cursors_[node - leaves_].next);
    uint64_t winner = build(2 * node);
    losers_[node] = build(2 * node + 1);
    play(winner, losers_[node]);
    return winner;
  }

  /// Gallops to where the winning `range` falls behind the best of the others.
  uint32_t stretch_end(size_t range) const {
    uint64_t rival = exhausted;
    for (size_t node = (leaves_ + range) / 2; node > 0; node /= 2) {
      rival = std::min(rival, losers_[node]);
    }
    const auto wins = [&](uint32_t position) { return entry(range, position) < rival; };
    uint32_t end = cursors_[range].next;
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
};

}  // namespace

bool merge_words(const uint64_t* words, std::span<const uint32_t> ends, uint32_t* out) {
  return LoserTree(words, ends).merge(out, out + ends.back());
}

}  // namespace riffle
