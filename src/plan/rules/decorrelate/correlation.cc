#include "plan/rules/decorrelate/correlation.h"

#include <algorithm>
#include <utility>

#include "expr/build.h"

namespace riffle::decorrelation {

bool reads_only(const Expr& expr, std::span<const PlanColumn> columns) {
  return std::ranges::all_of(columns_of(expr),
                             [&](ColumnId id) { return position_of(id, columns).has_value(); });
}

bool reads_any(const Expr& expr, std::span<const PlanColumn> columns) {
  return std::ranges::any_of(columns_of(expr),
                             [&](ColumnId id) { return position_of(id, columns).has_value(); });
}

Columns columns_among(std::span<const PlanColumn> columns, std::span<const ColumnId> ids) {
  Columns found;
  for (const PlanColumn& column : columns) {
    if (std::ranges::find(ids, column.id) != ids.end()) found.push_back(column);
  }
  return found;
}

Columns concatenated(Columns first, std::span<const PlanColumn> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Exprs references(std::span<const PlanColumn> columns) {
  Exprs exprs;
  exprs.reserve(columns.size());
  for (const PlanColumn& column : columns) exprs.push_back(column.reference());
  return exprs;
}

ExprPtr substituted(const ExprPtr& expr, const Substitutes& substitutes) {
  if (!expr) return nullptr;
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind != ExprKind::Column) return nullptr;
    const auto found = substitutes.find(part->column);
    return found == substitutes.end() ? nullptr : found->second;
  });
}

void substitute(PlanNode& node, const Substitutes& substitutes) {
  for (ExprPtr* expr : node.exprs()) *expr = substituted(*expr, substitutes);
}

ExprPtr all_of(Exprs conditions) {
  std::erase(conditions, nullptr);
  return conditions.empty() ? nullptr : make_and(conditions);
}

ExprPtr guarded(const ExprPtr& guard, ExprPtr value, const ExprContext& context) {
  if (!guard) return value;
  const Type type = value->type;
  ExprPtr result = make_case({guard, std::move(value), make_constant(Value(type))}, context);
  return make_cast(std::move(result), type, context);
}

Plan select(Plan input, Columns output, const Substitutes& computed) {
  Exprs exprs = references(output);
  for (ExprPtr& expr : exprs) expr = substituted(expr, computed);
  return make_project(std::move(input), std::move(exprs), std::move(output));
}

Widened with_column(const Plan& input, std::string name, ExprPtr value, ColumnIds& ids) {
  const PlanColumn column = ids.make(std::move(name), value->type);
  return {select(input, concatenated(input->output, {&column, 1}), {{column.id, std::move(value)}}),
          column};
}

Plan carrying(PlanNode node, Plan input, std::span<const PlanColumn> carried) {
  node.inputs = {std::move(input)};
  for (const PlanColumn& column : carried) {
    if (position_of(column.id, node.output)) continue;
    node.output.push_back(column);
    if (auto* project = std::get_if<Project>(&node.step)) {
      project->exprs.push_back(column.reference());
    }
  }
  return make_plan(std::move(node));
}

bool is_one_row(const PlanNode& plan) {
  const auto* scan = plan.as<Scan>();
  return scan != nullptr && plan.output.empty() && scan->table->rows() == 1;
}

Plan limit_each(const PlanNode& node, const Plan& input, Exprs partition, RuleContext& context) {
  const auto* sort = node.as<Sort>();
  const std::vector<OrderKey> order = sort != nullptr ? sort->keys : std::vector<OrderKey>();
  const RowWindow window = *node.window();
  if (window.keeps_all()) return order.empty() ? input : make_sort(input, order);

  const WindowCall call = make_window_call("row_number", {}, {}, order, context.exprs);
  const PlanColumn number = context.ids.make("#row", call.type);
  const Plan numbered = make_window(
      input, {.partition = std::move(partition), .order = order, .calls = {{number, call}}});
  const auto is = [&](Comparison comparison, uint64_t rows) {
    return make_comparison(comparison, number.reference(),
                           make_constant(Value::bigint(std::min<uint64_t>(rows, INT64_MAX))),
                           context.exprs);
  };
  const ExprPtr kept = all_of({window.offset > 0 ? is(Comparison::Greater, window.offset) : nullptr,
                               window.limit ? is(Comparison::LessEqual, *window.end()) : nullptr});
  return with_output(make_filter(numbered, kept), input->output);
}

Substitutes restore_empty_results(Aggregate& aggregate, RuleContext& context) {
  Substitutes restored;
  for (auto& [column, call] : aggregate.calls) {
    if (call.function->if_empty.is_null()) continue;
    const ColumnId old = std::exchange(column, context.ids.make(column.name, column.type)).id;
    restored[old] =
        make_coalesce({column.reference(), make_constant(call.function->if_empty)}, context.exprs);
  }
  return restored;
}

}  // namespace riffle::decorrelation
