#pragma once

// What is certain about the rows that a node emits. Their order is in row_order.h.

#include <vector>

#include "plan/rewriting.h"

namespace riffle {

/// How rows are spread over the values of the node's output columns.
struct Distribution {
  /// No two rows agree on all columns of any one set, where NULL agrees with NULL. An empty set
  /// thus means that there is at most one row.
  std::vector<ColumnSet> unique;

  bool is_unique_by(const ColumnSet& columns) const;
};

Distribution distribution_of(const PlanNode& node);

/// Whether a row of a join's other side can match at most one row of `side`.
bool matches_at_most_once(const PlanNode& join, size_t side);

/// Predicates that read just one output column, cannot fail, and are true for every row.
Exprs facts_about(const PlanNode& node, const PlanColumn& column);

/// The column that `predicate` would be such a fact about, if it were true.
std::optional<ColumnId> subject_of(const Expr& predicate);

}  // namespace riffle
