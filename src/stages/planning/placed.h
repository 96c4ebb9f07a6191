#pragma once

#include "plan/optimizer.h"
#include "plan/row_order.h"

namespace riffle {

/// A plan that has its exchanges, and whose top stage is still open.
struct PlacedPlan {
  Plan plan;
  /// Whether that stage must run as one task.
  bool is_single = false;
  /// The order of each task's rows. The plan's output has all the columns that it reads.
  OrderKeys order;
};

/// Closes stages.
class Exchanges {
 public:
  explicit Exchanges(uint32_t tasks) : tasks_(tasks) {}

  /// The tasks planned for a stage that can have several.
  uint32_t tasks() const { return tasks_; }

  /// Brings all rows to one task, unless they are there.
  PlacedPlan gather(PlacedPlan rows, RowOrder order) const;
  PlacedPlan broadcast(PlacedPlan rows, RowOrder order) const;
  PlacedPlan by_hash(PlacedPlan rows, Exprs keys, RowOrder order) const;
  PlacedPlan by_ranges(PlacedPlan rows, KeyRanges ranges, RowOrder order) const;
  /// Ends a stage whose tasks all succeed before the one above begins.
  PlacedPlan store(PlacedPlan rows) const;

 private:
  PlacedPlan send(PlacedPlan rows, Exchange exchange, RowOrder order) const;

  uint32_t tasks_;
};

/// `node` over the placed inputs, in their stage, with every column that it can give. Those that
/// no exchange needs for its order are pruned again in the end.
PlacedPlan in_same_stage(PlanNode node, std::vector<PlacedPlan> inputs);

}  // namespace riffle
