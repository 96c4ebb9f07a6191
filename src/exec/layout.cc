#include "exec/layout.h"

#include "base/error.h"
#include "expr/build.h"

namespace riffle {

Layout::Layout(std::span<const PlanColumn> columns) {
  for (const PlanColumn& column : columns) add(column.id);
}

size_t Layout::position(ColumnId id) const {
  const auto found = positions_.find(id);
  if (found == positions_.end()) throw internal_error("the plan does not provide column {}", id);
  return found->second;
}

std::vector<size_t> Layout::positions(std::span<const PlanColumn> columns) const {
  std::vector<size_t> found;
  found.reserve(columns.size());
  for (const PlanColumn& column : columns) found.push_back(position(column.id));
  return found;
}

ExprPtr Layout::resolve(const ExprPtr& expr) const {
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind != ExprKind::Column) return nullptr;
    return make_column(static_cast<ColumnId>(position(part->column)), part->type, part->name);
  });
}

}  // namespace riffle
