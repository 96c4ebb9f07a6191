#pragma once

// What the rules share.

#include <functional>
#include <optional>
#include <set>
#include <span>

#include "plan/plan.h"

namespace riffle {

using ColumnSet = std::set<ColumnId>;

/// Rebuilds a plan from its leaves up. `change` gets each node with its new inputs.
Plan rewrite_nodes(const Plan& plan, const std::function<Plan(PlanNode)>& change);

/// The columns that a node's own step reads.
ColumnSet columns_read(PlanNode node);

std::optional<size_t> position_of(ColumnId id, std::span<const PlanColumn> columns);

/// `expr`, which is over the output of a Project, in terms of its input. Null if that would
/// evaluate something volatile a second time.
ExprPtr before_projection(const ExprPtr& expr, const PlanNode& project);

/// `plan` with the given selection of its output.
Plan with_output(const Plan& plan, std::vector<PlanColumn> output);

/// A plan, and a column that was added to its output.
struct Widened {
  Plan plan;
  PlanColumn column;
};

/// Has `scan` read `path` if it does not yet. Leaves the node's output alone.
PlanColumn read_stored(Scan& scan, const ColumnPath& path, const Type& type, ColumnIds& ids);
PlanColumn read_address(Scan& scan, ColumnIds& ids);

/// Carries one more column from a plan's scan to its output. `read` gets the scan and what `source`
/// is called there, and returns the column. Nothing if `source` is not a stored column.
std::optional<Widened> carry_from_scan(
    const Plan& plan, std::optional<ColumnId> source,
    const std::function<PlanColumn(Scan&, std::optional<ColumnId>)>& read);

/// The last key of an order of one table's rows: ties come in the order of the files, reversed if
/// the first of `keys` is descending.
OrderKey tie_breaker(std::span<const OrderKey> keys, const PlanColumn& address);

}  // namespace riffle
