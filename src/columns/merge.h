#pragma once

#include <deque>
#include <vector>

#include "columns/gather.h"
#include "columns/sorted_run.h"

namespace riffle {

/// Merges runs into blocks. Its memory is in proportion to its input, so a large merge is cut into
/// slices of the key space with keep_best, and each slice gets a Merge of its own.
class Merge {
 public:
  /// Throws if the runs' orderings differ.
  explicit Merge(std::vector<SortedRun> runs);

  bool done() const { return stretches_.empty() && next_ == order_.size(); }

  /// The next rows: at least one and at most `most`. Must not be done().
  SortedRun next(size_t most);
  /// The same, but only the columns at `positions`.
  Batch next(size_t most, std::span<const size_t> positions);

 private:
  Rows next_rows(size_t most);

  /// Runs that follow one another, which need no merging.
  std::deque<SortedRun> stretches_;

  /// Otherwise, the runs end to end and the order in which to take their rows.
  Batch rows_;
  Ordering ordering_;
  RowList order_;
  size_t next_ = 0;
};

}  // namespace riffle
