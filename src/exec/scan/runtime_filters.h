#pragma once

#include <memory>
#include <vector>

#include "columns/cut_off.h"
#include "expr/aggregate.h"

namespace riffle {

/// What the operators above a scan tell it while the query runs. It need not drop any row for them,
/// and none of their expressions can fail.
struct RuntimeFilters {
  /// See Scan::Cut.
  struct Cut {
    OrderKey key;
    std::shared_ptr<const CutOff> cut_off;
  };

  /// The predicates of its join filters.
  Exprs joined;
  std::vector<Cut> cuts;
};

}  // namespace riffle
