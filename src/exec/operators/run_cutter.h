#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "columns/ordering.h"
#include "exec/pipeline.h"

namespace riffle {

/// The error for an input that is not in the order that the plan promised.
[[noreturn]] void throw_out_of_order();

/// Cuts an ordered stream between its runs, the rows of equal keys. The last run that it has seen
/// is *open*, since the next batch may continue it. For one thread at a time.
///
///     batches  | a a b b | b b b b | b c d d |
///     cuts     | a a | b b b b b b b c | d d ...
///
/// It looks at few rows, so it checks the order only from one batch to the next.
class RunCutter {
 public:
  RunCutter(std::shared_ptr<BatchStream> input, Ordering ordering);

  /// Reads one batch, and gives the runs that this completes, if any.
  std::variant<std::vector<Batch>, Blocked, Exhausted> take_whole_runs(Waker& waker);
  /// Gives the open run a batch at a time instead, and must then be called until that is exhausted.
  std::variant<Batch, Blocked, Exhausted> take_of_open_run(Waker& waker);

  /// What it holds of the open run.
  size_t open_rows() const { return open_rows_; }
  size_t open_bytes() const { return open_bytes_; }

 private:
  std::variant<Batch, Blocked, Exhausted> read(Waker& waker);
  std::vector<Batch> close_run();

  const std::shared_ptr<BatchStream> input_;
  const Ordering ordering_;
  Key open_key_;
  std::deque<Batch> open_;
  size_t open_rows_ = 0;
  size_t open_bytes_ = 0;
  /// What followed the open run in the batch that ended it.
  std::optional<Batch> unread_;
};

}  // namespace riffle
