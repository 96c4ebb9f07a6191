#pragma once

// What the rules share.

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include "plan/plan.h"

namespace riffle {

using ColumnSet = std::set<ColumnId>;

/// Rebuilds a plan from its leaves up. `change` gets each node with its new inputs.
Plan rewrite_nodes(const Plan& plan, const std::function<Plan(PlanNode)>& change);

/// The columns that a node's own step reads.
ColumnSet columns_read(PlanNode node);

ColumnSet ids_of(std::span<const PlanColumn> columns);
std::optional<size_t> position_of(ColumnId id, std::span<const PlanColumn> columns);

/// The input of `node` that has a column.
std::optional<size_t> input_with(ColumnId id, const PlanNode& node);

/// The columns that a step computes or reads from storage. Those of a Project or a UnionAll are its
/// output.
std::vector<PlanColumn*> columns_defined(PlanNode& node);

/// Whether a step's output can have columns of its inputs, other than by naming them.
bool passes_columns(const PlanNode& node);

using Renames = std::unordered_map<ColumnId, PlanColumn>;

/// `expr` with the columns that `renames` has replaced.
ExprPtr renamed(const ExprPtr& expr, const Renames& renames);

/// `plan` with the given selection of its output.
Plan with_output(const Plan& plan, std::vector<PlanColumn> output);

/// The rows of `plan` for which all `conjuncts` are true.
Plan filtered(Plan plan, const Exprs& conjuncts);

/// A plan, and a column that was added to its output.
struct Widened {
  Plan plan;
  PlanColumn column;
};

/// Has `scan` read `path` if it does not yet. Leaves the node's output alone.
PlanColumn read_stored(Scan& scan, const ColumnPath& path, const Type& type, ColumnIds& ids);
PlanColumn read_address(Scan& scan, ColumnIds& ids);

/// Whether each row of `node` is a row of one scan, and none comes twice.
bool has_rows_of_one_scan(const PlanNode& node);

/// Carries one more column from a scan to the output of `plan`. `read` gets the scan and what
/// `source` is called there, and returns the column. Nothing if `source` is not a stored column.
/// Without a `source`, nothing unless the plan has the rows of one scan.
std::optional<Widened> carry_from_scan(
    const Plan& plan, std::optional<ColumnId> source,
    const std::function<PlanColumn(Scan&, std::optional<ColumnId>)>& read);

/// The last key of an order of one table's rows: ties come in the order of the files, reversed if
/// the first of `keys` is descending.
OrderKey tie_breaker(std::span<const OrderKey> keys, const PlanColumn& address);

}  // namespace riffle
