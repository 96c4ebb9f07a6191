#include "columns/merge.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "columns/dictionary.h"
#include "columns/row_sort.h"

namespace riffle {
namespace {

/// Puts the runs in order and returns true, if none overlaps another.
bool line_up(std::vector<SortedRun>& runs) {
  std::vector<SortedRun*> line;
  line.reserve(runs.size());
  for (SortedRun& run : runs) line.push_back(&run);
  std::ranges::stable_sort(line, [](const SortedRun* a, const SortedRun* b) {
    return compare(a->rows(), 0, b->rows(), 0, a->ordering()) < 0;
  });
  const auto overlap = [](const SortedRun* a, const SortedRun* b) {
    // Of rows that tie, those of the earlier run must come first.
    const int order = compare(a->rows(), a->size() - 1, b->rows(), 0, a->ordering());
    return order != 0 ? order > 0 : a > b;
  };
  if (std::ranges::adjacent_find(line, overlap) != line.end()) return false;
  std::vector<SortedRun> ordered;
  ordered.reserve(runs.size());
  for (SortedRun* run : line) ordered.push_back(std::move(*run));
  runs = std::move(ordered);
  return true;
}

}  // namespace

Merge::Merge(std::vector<SortedRun> runs) {
  size_t rows = 0;
  for (const SortedRun& run : runs) {
    if (run.ordering() != runs[0].ordering()) {
      throw internal_error("cannot merge runs of different orderings");
    }
    rows += run.size();
  }
  std::erase_if(runs, [](const SortedRun& run) { return run.size() == 0; });
  // Short runs are better copied into full blocks than passed on one by one.
  constexpr size_t long_run = 1024;
  if (runs.size() <= 1 || (rows >= runs.size() * long_run && line_up(runs))) {
    std::ranges::move(runs, std::back_inserter(stretches_));
    return;
  }
  ordering_ = runs[0].ordering();
  std::vector<Batch> parts;
  std::vector<uint32_t> ends;
  for (SortedRun& run : runs) {
    ends.push_back(static_cast<uint32_t>((ends.empty() ? 0 : ends.back()) + run.size()));
    parts.push_back(std::move(run.rows_));
  }
  rows_ = concatenate(parts);
  parts.clear();
  Column& leading = rows_.columns[ordering_[0].column];
  leading = coded_if_repetitive(leading);
  order_ = merged_rows(rows_, ordering_, ends);
}

SortedRun Merge::next(size_t most) {
  if (stretches_.empty()) return {take(rows_, next_rows(most)), ordering_};
  SortedRun& stretch = stretches_.front();
  SortedRun block = stretch.slice(0, std::min(most, stretch.size()));
  stretch = stretch.slice(block.size(), stretch.size() - block.size());
  if (stretch.size() == 0) stretches_.pop_front();
  return block;
}

Batch Merge::next(size_t most, std::span<const size_t> positions) {
  if (stretches_.empty()) return take(rows_.select(positions), next_rows(most));
  return next(most).rows().select(positions);
}

Rows Merge::next_rows(size_t most) {
  const size_t size = std::min(most, order_.size() - next_);
  return Rows(order_).subspan(std::exchange(next_, next_ + size), size);
}

}  // namespace riffle
