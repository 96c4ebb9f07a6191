#pragma once

#include <memory>
#include <vector>

#include "columns/cut_off.h"
#include "exec/operators/blocking.h"
#include "exec/query_context.h"
#include "plan/plan.h"

namespace riffle {

struct SortSpec {
  /// Computes the columns that `ordering` and `output` refer to.
  Exprs carried;
  Ordering ordering;
  std::vector<size_t> output;
  RowWindow window;
  /// Where a sort with a limit publishes. May be null.
  std::shared_ptr<CutOff> cut_off;
};

/// A sort, or with a limit a top-N.
Blocking make_sort(SortSpec spec, QueryContext& context);

/// The same for an `input` that has the carried columns already, and is in the order of the first
/// `presorted` keys.
std::shared_ptr<Source> make_presorted_sort(std::shared_ptr<BatchStream> input, size_t presorted,
                                            SortSpec spec, QueryContext& context);

}  // namespace riffle
