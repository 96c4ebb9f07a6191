#include "exec/merge_join/match_ranges.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "columns/key_encoder.h"
#include "exec/join/key_columns.h"

namespace riffle {
namespace {

/// Finds one end of each range, a step at a time. A step has no branch, since which side advances
/// cannot be predicted.
template <class T, bool PassesTies>
struct Cursor {
  std::span<const T> left;
  std::span<const T> right;
  uint32_t* found;
  size_t left_row = 0;
  size_t right_row = 0;

  /// How many steps are sure to stay within both sides.
  size_t safe_steps() const { return std::min(left.size() - left_row, right.size() - right_row); }

  void step() {
    found[left_row] = static_cast<uint32_t>(right_row);
    const bool passes =
        PassesTies ? right[right_row] <= left[left_row] : right[right_row] < left[left_row];
    right_row += static_cast<size_t>(passes);
    left_row += static_cast<size_t>(!passes);
  }

  void finish() {
    while (left_row < left.size() && right_row < right.size()) step();
    std::fill(found + left_row, found + left.size(), static_cast<uint32_t>(right.size()));
  }
};

/// Each step waits for the one before, so the two cursors together take little longer than one.
template <class T>
MatchRanges step_through(std::span<const T> left, std::span<const T> right) {
  MatchRanges ranges{.begins = RowList(left.size()), .ends = RowList(left.size())};
  Cursor<T, false> begins{.left = left, .right = right, .found = ranges.begins.data()};
  Cursor<T, true> ends{.left = left, .right = right, .found = ranges.ends.data()};
  while (size_t steps = std::min(begins.safe_steps(), ends.safe_steps())) {
    for (; steps > 0; --steps) {
      begins.step();
      ends.step();
    }
  }
  begins.finish();
  ends.finish();
  return ranges;
}

/// For numbers from `low` on, of which there are only `values`. No step waits for a comparison.
template <class T>
MatchRanges look_up(std::span<const T> left, std::span<const T> right, T low, size_t values) {
  const RowList table(values + 1);
  uint32_t* rows_below = table.data();
  std::ranges::fill(table, 0);
  for (uint32_t row = 0; row < right.size(); ++row) rows_below[right[row] - low + 1] = row + 1;
  std::inclusive_scan(table.begin(), table.end(), rows_below,
                      [](uint32_t a, uint32_t b) { return std::max(a, b); });
  MatchRanges ranges{.begins = RowList(left.size()), .ends = RowList(left.size())};
  for (size_t row = 0; row < left.size(); ++row) {
    const uint32_t* below = rows_below + (left[row] - low);
    ranges.begins[row] = below[0];
    ranges.ends[row] = below[1];
  }
  return ranges;
}

template <class T>
MatchRanges merge_numbers(std::span<const T> left, std::span<const T> right) {
  constexpr size_t most_values_per_row = 2;
  const T low = std::min(left.front(), right.front());
  const Int128 values = Int128{std::max(left.back(), right.back())} - low + 1;
  return values <= most_values_per_row * (left.size() + right.size())
             ? look_up(left, right, low, static_cast<size_t>(values))
             : step_through(left, right);
}

/// `order_of(left_row, right_row)` is negative if the left row comes first.
template <class Order>
MatchRanges merge_compared(size_t left_rows, size_t right_rows, const Order& order_of) {
  MatchRanges ranges{.begins = RowList(left_rows), .ends = RowList(left_rows)};
  uint32_t begin = 0;
  uint32_t end = 0;
  for (size_t row = 0; row < left_rows; ++row) {
    if (begin == end || order_of(row, begin) != 0) {
      for (begin = end; end < right_rows; ++end) {
        const int order = order_of(row, end);
        if (order < 0) break;
        if (order > 0) begin = end + 1;
      }
    }
    ranges.begins[row] = begin;
    ranges.ends[row] = end;
  }
  return ranges;
}

/// For an ascending integer key without NULLs, whose cells can be merged as they are.
std::optional<MatchRanges> merge_cells(const Column& left, const Column& right) {
  if (left.base().validity() != nullptr || right.base().validity() != nullptr) return std::nullopt;
  if (left.type().is_nested()) return std::nullopt;
  return visit_cell(left.type(), [&]<class T>() -> std::optional<MatchRanges> {
    if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, int32_t>) {
      const Column flat_left = left.flattened();
      const Column flat_right = right.flattened();
      return merge_numbers<T>({flat_left.cells<T>(), left.size()},
                              {flat_right.cells<T>(), right.size()});
    }
    return std::nullopt;
  });
}

/// Encodes the keys of both sides together. The keys of a slice are close to each other, so they
/// mostly fit a word.
MatchRanges merge_encoded(const Batch& left, const Batch& right, const MergeSpec& spec,
                          size_t keys) {
  Batch both{.rows = left.rows + right.rows};
  Ordering ordering;
  for (size_t i = 0; i < keys; ++i) {
    const std::array sides = {left.columns[spec.left_order[i].column],
                              right.columns[spec.right_order[i].column]};
    both.columns.push_back(concatenate(sides).flattened());
    ordering.push_back({.column = i, .direction = spec.left_order[i].direction});
  }
  constexpr int word_bits = 63;
  const Buffer words = Buffer::of<uint64_t>(both.rows);
  const Buffer scratch = Buffer::of<uint64_t>(both.rows);
  const KeyPosition encoded =
      KeyEncoder(both, ordering, scratch.data<uint64_t>())
          .encode(nullptr, both.rows, {}, word_bits, words.data<uint64_t>());
  const std::span<const int64_t> left_words(words.data<int64_t>(), left.rows);
  const std::span<const int64_t> right_words(words.data<int64_t>() + left.rows, right.rows);
  if (encoded.key == keys) return merge_numbers(left_words, right_words);

  const auto rest = std::span(ordering).subspan(encoded.key);
  return merge_compared(left.rows, right.rows, [&](size_t left_row, size_t right_row) {
    const int order = compare_cells(left_words[left_row], right_words[right_row]);
    return order != 0 ? order : compare(both, left_row, both, left.rows + right_row, rest);
  });
}

}  // namespace

MatchRanges match_ranges(const Batch& left, const Batch& right, const MergeSpec& spec,
                         size_t keys) {
  if (keys == 0 || right.rows == 0) {
    const MatchRanges all{.begins = RowList(left.rows), .ends = RowList(left.rows)};
    std::ranges::fill(all.begins, 0);
    std::ranges::fill(all.ends, right.rows);
    return all;
  }
  if (keys == 1 && !spec.left_order[0].direction.descending) {
    const Column& left_key = left.columns[spec.left_order[0].column];
    const Column& right_key = right.columns[spec.right_order[0].column];
    if (std::optional<MatchRanges> ranges = merge_cells(left_key, right_key)) return *ranges;
  }
  return merge_encoded(left, right, spec, keys);
}

MatchRanges nearest_rows(const Batch& left, const Batch& right, const MergeSpec& spec) {
  const MatchRanges ties = match_ranges(left, right, spec, spec.left_order.size());
  const MatchRanges nearest{.begins = match_ranges(left, right, spec, spec.equal_keys()).begins,
                            .ends = spec.nearest.value().accepts_equal ? ties.ends : ties.begins};
  for (size_t row = 0; row < left.rows; ++row) {
    nearest.begins[row] = std::max(nearest.begins[row] + 1, nearest.ends[row]) - 1;
  }
  return nearest;
}

Candidates candidates_in(const MatchRanges& ranges, const Batch& left, const MergeSpec& spec) {
  std::vector<size_t> strict;
  strict.reserve(spec.strict_keys.size());
  for (const size_t key : spec.strict_keys) strict.push_back(spec.left_order[key].column);
  const Buffer marks = complete_marks(left, strict);
  const uint8_t* is_complete = marks.data();

  Candidates found{
      .left = RowList(left.rows), .begins = RowList(left.rows), .ends = RowList(left.rows)};
  size_t count = 0;
  uint32_t sizes = 0;
  for (uint32_t row = 0; row < left.rows; ++row) {
    const uint32_t begin = ranges.begins[row];
    const uint32_t end = is_complete == nullptr || is_complete[row] != 0 ? ranges.ends[row] : begin;
    found.left[count] = row;
    found.begins[count] = begin;
    found.ends[count] = end;
    count += static_cast<size_t>(begin != end);
    sizes |= end - begin;
  }
  found.left.truncate(count);
  found.begins.truncate(count);
  found.ends.truncate(sizes > 1 ? count : 0);
  return found;
}

}  // namespace riffle
