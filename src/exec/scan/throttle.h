#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/alarm.h"
#include "base/step_mutex.h"
#include "columns/gather.h"
#include "exec/backlog.h"
#include "exec/operators/projector.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "exec/scan/runtime_filters.h"

namespace riffle {

/// Keeps a scan from flooding the steps above it before a top-N has a useful cut-off.
///
/// It lets rows through in rounds, each twice as large as the last. After a round it pauses until
/// those rows have arrived, the cut-off has moved, or the round's share of the time is up. It stops
/// for good once the cut-off drops most rows, or the rounds are used up.
class Throttle : public Source {
 public:
  struct Options {
    /// Its key has positions in the scan's output for column ids.
    RuntimeFilters::Cut cut;
    /// The top-N's limit and offset.
    uint64_t wanted = 0;
    /// Whether the scan promises no order, so that a batch's best rows can go first.
    bool may_reorder = false;
  };

  /// The context and the scan's profile must outlive it.
  Throttle(std::shared_ptr<Source> scan, Options options, const QueryContext& context,
           OperatorProfile& profile);

  /// Rows count as in flight while they are in `backlog`, the sink of the scan's pipeline. Call it
  /// before the first pull.
  void watch(std::shared_ptr<Backlog> backlog) { backlog_ = std::move(backlog); }

  Pulled pull(size_t lane, Waker& waker) override;

 private:
  using Lock = StepMutex::Lock;

  struct Lane {
    /// What the round had no room for.
    std::optional<Piece> held;
    /// Its rows are on their way through the pipeline, and have left it when the lane pulls again.
    bool is_in_flight = false;
  };

  Pulled step(size_t lane, Waker& waker, Lock& lock);
  void begin_round(uint64_t rows);
  /// Ends the round if it is full and need not be waited for. Returns whether the lane must pause.
  bool pauses(Waker& waker);
  bool is_drained(Waker& waker);
  void end_round();

  /// These release the lock while they work.
  Pulled read(size_t lane, Waker& waker, Lock& lock);
  Piece release(size_t lane, Piece piece, Lock& lock);

  Column key(size_t lane, const Batch& batch) { return keys_.evaluate(lane, batch).columns[0]; }
  /// The rows that pass the cut-off as it is now.
  RowList passing(const Column& keys) const;
  Piece take_held(size_t lane);

  std::shared_ptr<Source> scan_;
  const Options options_;
  const Settings& settings_;
  OperatorProfile& profile_;
  Projector keys_;
  std::shared_ptr<Backlog> backlog_;
  std::atomic<bool> has_stopped_ = false;

  StepMutex mutex_;
  std::vector<Lane> lanes_;
  uint64_t rounds_ = 0;
  uint64_t round_rows_ = 0;
  uint64_t rows_left_ = 0;
  std::shared_ptr<const Key> cut_off_at_start_;
  /// Set when the round's first lane pauses.
  std::optional<int64_t> resume_micros_;
  /// Keys that no cut-off has thinned out, by which a cut-off is judged.
  Column sample_;
  size_t reading_lanes_ = 0;
  size_t finished_reads_ = 0;
  WaitList waiting_;
  Alarm alarm_;
};

}  // namespace riffle
