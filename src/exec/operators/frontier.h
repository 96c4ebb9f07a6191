#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/step_mutex.h"
#include "columns/cut_off.h"
#include "exec/operators/merge_slices.h"
#include "exec/operators/open_runs.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "plan/plan.h"

namespace riffle {

/// The lazy merge behind both an ordered scan and a sort's output.
///
/// It keeps unopened units in a queue by bound, and always opens the best. The frontier is the best
/// bound that is not open yet; rows ahead of it can leave. They are cut into slices of the key
/// space, and each lane merges a slice of its own. When the open runs outgrow memory, they are
/// merged into one spilled run, which is a unit again: that is all that a multi-pass merge takes.
class Frontier : public Source {
 public:
  /// Emits the columns at `output`. With a limit, it publishes a cut-off to `cut_off` once it holds
  /// enough rows.
  Frontier(Ordering ordering, std::vector<size_t> output, std::shared_ptr<CutOff> cut_off,
           QueryContext& context);

  /// For any thread, before start().
  void add(Opened opened);
  /// Begins to emit `window` of all that was added.
  void start(RowWindow window);

  Pulled pull(size_t lane, Waker& waker) override;

 private:
  using Lock = StepMutex::Lock;

  Pulled step(size_t lane, Waker& waker, Lock& lock);
  /// Null if everything is open.
  const Key* frontier() const;
  bool may_open() const;
  bool should_spill() const;

  /// Each of these releases the lock while it works.
  void open(Unit unit, size_t lane, Lock& lock);
  Pulled emit_slice(size_t ready, size_t lane, Lock& lock);

  Unit pop_best();
  Unit spill_open_runs();
  void insert(Opened opened);
  void enforce_limit();

  const Ordering ordering_;
  const std::shared_ptr<CutOff> cut_off_;
  QueryContext& context_;
  MergeSlices slices_;

  StepMutex mutex_;
  bool is_started_ = false;
  /// What is left of the window.
  RowWindow left_;
  /// A heap, with the best bound first.
  std::vector<Unit> unopened_;
  /// The bounds of the units that are being opened, by the order in which they began.
  std::map<uint64_t, Key> opening_;
  uint64_t next_ticket_ = 0;
  /// How many units may be opened ahead of one that is not open yet. Grows as more prove necessary.
  size_t read_ahead_ = 1;
  OpenRuns runs_;
  size_t runs_since_spill_ = 0;
  size_t opens_since_count_ = 0;
  /// How many rows are worth a slice. Doubles, so that the first rows leave at once.
  size_t slice_rows_ = 1;
  uint64_t next_sequence_ = 0;
  WaitList waiting_;
};

}  // namespace riffle
