#pragma once

#include <map>
#include <utility>

#include "columns/bounds.h"
#include "plan/plan.h"

namespace riffle {

/// The bounds of one of a scan's columns over its whole table.
Bounds stored_bounds(const Snapshot& table, const StoredColumn& stored);

const StoredColumn& stored_column(const Scan& scan, ColumnId id);

/// What the footers prove about expressions over the inputs of one node, which must outlive this.
class KnownBounds {
 public:
  explicit KnownBounds(const PlanNode& node) : node_(node) {}

  Bounds of(const Expr& expr) { return over_inputs(node_, expr); }

  /// As can_fail, but false too if the stored values are all within the range that works. That then
  /// holds anywhere below the node.
  bool may_fail(const Expr& expr);

 private:
  Bounds over_inputs(const PlanNode& node, const Expr& expr);
  const Bounds& of_output(const PlanNode& node, ColumnId id);
  Bounds derive(const PlanNode& node, ColumnId id);
  Bounds of_input(const PlanNode& node, ColumnId id);

  const PlanNode& node_;
  std::map<std::pair<const PlanNode*, ColumnId>, Bounds> known_;
};

}  // namespace riffle
