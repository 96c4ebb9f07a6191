#pragma once

#include <memory>

#include "columns/neighbours.h"
#include "exec/operators/blocking.h"
#include "exec/query_context.h"
#include "plan/plan.h"

namespace riffle {

/// An operator whose output for each run of equal keys depends on that run alone. A `window` says
/// which of the rows at hand are wanted, and keeps all unless the source was given one.
class RunOperator {
 public:
  virtual ~RunOperator() = default;

  /// The output for some whole runs, in their order.
  virtual Batch apply(size_t lane, Batch rows, Neighbours runs, RowWindow window) = 0;
  /// Does the same for one run of any length, on all lanes and within the memory budget.
  virtual Blocking for_long_run(RowWindow window) = 0;
};

/// Applies `op` to the runs of `input`, which is in `ordering`. Each lane takes the runs that one
/// batch completes, and all lanes share a run that is too long to hold. It reads no further than
/// the run in which `window` of the input's rows ends.
std::shared_ptr<Source> make_run_source(std::shared_ptr<BatchStream> input, Ordering ordering,
                                        RowWindow window, std::unique_ptr<RunOperator> op,
                                        QueryContext& context);

}  // namespace riffle
