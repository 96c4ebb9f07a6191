#pragma once

#include <map>
#include <memory>
#include <vector>

#include "columns/cut_off.h"
#include "exec/pipeline.h"
#include "plan/plan.h"

namespace riffle {

using CutOffs = std::map<CutOffId, std::shared_ptr<CutOff>>;

/// What joins the plan of one task to the other stages of its query.
class StageLinks {
 public:
  virtual ~StageLinks() = default;

  /// The task's rows of an Exchange without inputs, in its ExchangeLayout and in the order of the
  /// senders. If it has an order, then so has each stream.
  virtual std::vector<std::shared_ptr<BatchStream>> open(const PlanNode& exchange) = 0;

  /// Those that other tasks publish or follow too.
  virtual CutOffs cut_offs() = 0;
};

}  // namespace riffle
