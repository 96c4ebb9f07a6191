#include "plan/known_bounds.h"

#include <algorithm>

#include "base/overloaded.h"
#include "expr/function.h"
#include "plan/joins.h"
#include "plan/predicates.h"
#include "plan/ranks.h"

namespace riffle {
namespace {

Bounds no_rows() { return {.may_be_ordinary = false, .may_be_null = false, .may_be_nan = false}; }

Bounds filtered_by(Bounds bounds, ColumnId id, const Exprs& filters) {
  for (const ExprPtr& filter : filters) bounds.may_be_null &= !rejects_nulls(*filter, {id});
  return bounds;
}

}  // namespace

Bounds stored_bounds(const Snapshot& table, const StoredColumn& stored) {
  if (stored.is_address()) return {};
  const TableColumn column = table.column(stored.path);
  Bounds bounds = no_rows();
  for (const RowGroup& group : table.groups()) {
    bounds.include(column[group.file]->bounds(group.index));
  }
  return bounds;
}

const StoredColumn& stored_column(const Scan& scan, ColumnId id) {
  return *std::ranges::find(scan.columns, id,
                            [](const StoredColumn& stored) { return stored.column.id; });
}

bool KnownBounds::may_fail(const Expr& expr) {
  const auto arg_may_fail = [&](const ExprPtr& arg) { return may_fail(*arg); };
  if (std::ranges::any_of(expr.args, arg_may_fail)) return true;
  if (expr.kind != ExprKind::Call || !expr.function->traits.can_fail) return false;
  // A monotone function that works at both ends of a range works between them.
  const Traits& traits = expr.function->traits;
  if (traits.order == Order::Unknown || !traits.zone.empty()) return true;
  const Bounds bounds = of(expr);
  return bounds.may_be_nan || (bounds.may_be_ordinary && !(bounds.min && bounds.max));
}

Bounds KnownBounds::over_inputs(const PlanNode& node, const Expr& expr) {
  static const Bounds anything;
  return bounds_of(expr, [&](ColumnId id) -> const Bounds& {
    const std::optional<size_t> input = input_with(id, node);
    return input ? of_output(*node.inputs[*input], id) : anything;
  });
}

const Bounds& KnownBounds::of_output(const PlanNode& node, ColumnId id) {
  const auto found = known_.find({&node, id});
  if (found != known_.end()) return found->second;
  Bounds bounds = derive(node, id);
  return known_[{&node, id}] = std::move(bounds);
}

Bounds KnownBounds::of_input(const PlanNode& node, ColumnId id) {
  const std::optional<size_t> input = input_with(id, node);
  if (!input) return {};
  Bounds bounds = of_output(*node.inputs[*input], id);
  const auto* join = node.as<Join>();
  bounds.may_be_null |= join != nullptr && pads_with_nulls(join->kind, *input);
  return bounds;
}

Bounds KnownBounds::derive(const PlanNode& node, ColumnId id) {
  const size_t position = position_of(id, node.output).value();
  const Overloaded by_step{
      [&](const Scan& scan) {
        return filtered_by(stored_bounds(*scan.table, stored_column(scan, id)), id, scan.filters);
      },
      [&](const Filter& filter) { return filtered_by(of_input(node, id), id, {filter.predicate}); },
      [&](const Project& project) { return over_inputs(node, *project.exprs[position]); },
      [&](const UnionAll& all) {
        Bounds bounds = no_rows();
        for (const Exprs& exprs : all.exprs) bounds.include(over_inputs(node, *exprs[position]));
        return bounds;
      },
      [&](const Aggregate& aggregate) {
        for (const auto& [column, as] : aggregate.keys) {
          if (column.id == id) return over_inputs(node, *as);
        }
        return Bounds();
      },
      [&](const Window& window) {
        for (const auto& [column, as] : window.calls) {
          if (column.id != id || !is_rank(as)) continue;
          return Bounds{.min = Value::integer(column.type, 1),
                        .max = Value::integer(column.type, highest_rank),
                        .may_be_null = false};
        }
        return of_input(node, id);
      },
      [&](const auto&) { return of_input(node, id); }};
  return std::visit(by_step, node.step);
}

}  // namespace riffle
