#include "columns/loser_tree.h"

#include <algorithm>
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
      cursors_[range].end = ends[range];
      move_to(range, range == 0 ? 0 : ends[range - 1]);
    }
  }

  void merge(uint32_t* __restrict out, const uint32_t* end) {
    constexpr size_t long_streak = 8;
    const size_t leaves = leaves_;
    uint64_t* __restrict losers = losers_.data();
    uint64_t winner = build(1);
    size_t streak = 0;
    size_t previous = 0;
    while (out < end) {
      const size_t range = winner & (leaves - 1);
      Cursor& cursor = cursors_[range];
      *out++ = cursor.next++;
      streak = (streak + 1) * (range == previous ? 1 : 0);
      previous = range;
      if (streak >= long_streak) [[unlikely]] {
        const uint32_t stretch = stretch_end(range) - cursor.next;
        std::iota(out, out + stretch, cursor.next);
        out += stretch;
        cursor.next += stretch;
        cursor.following = entry(range, cursor.next);
      }
      winner = cursor.following;
      cursor.following = entry(range, cursor.next + 1);
      for (size_t node = (leaves + range) / 2; node > 0; node /= 2) play(winner, losers[node]);
    }
  }

 private:
  struct Cursor {
    /// The entry after the one at `next`, loaded early so that the next match need not wait for it.
    uint64_t following = exhausted;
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

  void move_to(size_t range, uint32_t position) {
    cursors_[range].next = position;
    cursors_[range].following = entry(range, position + 1);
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

void merge_words(const uint64_t* words, std::span<const uint32_t> ends, uint32_t* out) {
  LoserTree(words, ends).merge(out, out + ends.back());
}

}  // namespace riffle
