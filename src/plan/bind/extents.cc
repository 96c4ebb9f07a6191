#include "plan/bind/extents.h"

#include <algorithm>

#include "syntax/ast.h"

namespace riffle::binding {

void Extent::include(Extent other) {
  depth = std::max(depth, other.depth);
  nodes += other.nodes;
}

Extent Extents::admit(const ExprPtr& expr, Extent operands, SourceSpan span) {
  const Extent built = measure(expr);
  const Extent extent{.depth = std::max(built.depth, operands.depth + 1),
                      .nodes = std::max(built.nodes, operands.nodes + 1)};
  if (extent.depth > ast::max_depth) throw ast::too_deep(span);
  if (extent.nodes > max_expr_nodes) {
    throw error_at(span, "written out in full, this expression has more than {} parts; simplify it",
                   max_expr_nodes);
  }
  exprs_[expr] = extent;
  return extent;
}

void Extents::define(ColumnId column, const ExprPtr& expr) { columns_[column] = measure(expr); }

Extent Extents::measure(const ExprPtr& expr) {
  if (const auto known = exprs_.find(expr); known != exprs_.end()) return known->second;
  if (expr->kind == ExprKind::Column) {
    if (const auto known = columns_.find(expr->column); known != columns_.end()) {
      return known->second;
    }
  }
  Extent args;
  for (const ExprPtr& arg : expr->args) args.include(measure(arg));
  return {.depth = args.depth + 1, .nodes = args.nodes + 1};
}

}  // namespace riffle::binding
