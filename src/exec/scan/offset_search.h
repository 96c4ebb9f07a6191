#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "base/step_mutex.h"
#include "exec/pipeline.h"
#include "exec/scan/unit_queue.h"

namespace riffle {

/// Finds the units that lie wholly within an OFFSET, so that their rows are counted and not merged.
///
/// It counts units in the order of their bounds for as long as the total stays within the offset.
/// Every row ahead of the next unit's bound is then known to be skipped, and so is each counted
/// unit that ends before that bound:
///
///     |-- a --|                     a and b are skipped
///        |-- b --|                  c is counted, but it is merged
///             |---- c ----|
///                   |-- d --|       d would pass the offset
class OffsetSearch {
 public:
  struct Work {
    /// Divides a whole group.
    std::function<std::vector<QueuedUnit>(const ScanUnit&)> divide;
    /// Reads a unit's filter columns, and returns how many of its rows pass.
    std::function<uint64_t(const ScanUnit&, size_t lane)> count;
    /// Hears of each unit whose rows are all within the offset.
    std::function<void(const ScanUnit&)> skip;
    /// Called once, with the units that must be merged and the number of rows in the others.
    std::function<void(std::vector<QueuedUnit>, uint64_t skipped)> finish;
  };

  OffsetSearch(std::vector<ScanUnit> groups, const Ordering& ordering, uint64_t offset, Work work);

  /// Returns Exhausted once it has finished.
  Pulled step(size_t lane, Waker& waker);

 private:
  struct Counted {
    QueuedUnit queued;
    std::optional<uint64_t> rows;
  };

  Pulled step(size_t lane, Waker& waker, StepMutex::Lock& lock);
  /// Extends the run of units whose rows are within the offset. Returns false once it cannot grow.
  bool advance();
  /// Whether the next row group can be counted without looking at its pages.
  bool is_skipped_whole(const ScanUnit& group) const;
  void finish();

  const Ordering& ordering_;
  uint64_t offset_;
  Work work_;

  StepMutex mutex_;
  UnitQueue queue_;
  /// In the order of their bounds.
  std::deque<Counted> counted_;
  size_t within_offset_ = 0;
  uint64_t rows_within_ = 0;
  size_t counting_ = 0;
  bool is_dividing_ = false;
  bool has_finished_ = false;
  WaitList siblings_;
};

}  // namespace riffle
