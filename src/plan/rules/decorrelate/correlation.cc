#include "plan/rules/decorrelate/correlation.h"

#include <algorithm>
#include <utility>

#include "expr/build.h"

namespace riffle::decorrelation {
namespace {

/// Whether the rows of `plan` have an order that depends on their addresses alone.
bool is_one_table(const PlanNode& plan) {
  if (plan.as<Scan>() != nullptr) return true;
  const bool keeps_order =
      plan.as<Filter>() != nullptr || plan.as<Project>() != nullptr || plan.window();
  return keeps_order && is_one_table(*plan.inputs[0]);
}

bool is_key(const PlanColumn& column, std::span<const OrderKey> keys) {
  return std::ranges::any_of(keys, [&](const OrderKey& key) {
    return key.expr->kind == ExprKind::Column && key.expr->column == column.id;
  });
}

/// Whether the rows that tie on `keys` cannot be told apart.
bool orders_fully(std::span<const OrderKey> keys, const PlanNode& input) {
  if (const auto* aggregate = input.as<Aggregate>()) {
    return std::ranges::all_of(aggregate->keys,
                               [&](auto& key) { return is_key(key.column, keys); });
  }
  return std::ranges::all_of(input.output, [&](auto& column) { return is_key(column, keys); });
}

/// Floating-point sums round differently as threads divide the rows differently.
bool rounds(const AggregateCall& call) {
  const std::string& name = call.function->name;
  const auto is_floating = [](const ExprPtr& arg) { return arg->type.is_floating(); };
  return call.function->type.is_floating() && std::ranges::any_of(call.args, is_floating) &&
         name != "min" && name != "max" && !call.function->keeps_rows;
}

bool depends_on_ties(const WindowCall& call) {
  using enum WindowFunction;
  if (call.function == Aggregate) {
    return call.frame.unit == WindowFrame::Unit::Rows || call.call.function->depends_on_order;
  }
  return call.function != Rank && call.function != DenseRank && call.function != PercentRank &&
         call.function != CumeDist;
}

bool step_is_repeatable(PlanNode node) {
  for (const ExprPtr* expr : node.exprs()) {
    if (is_volatile(**expr)) return false;
  }
  if (node.inputs.empty()) return true;
  const PlanNode& input = *node.inputs[0];
  if (const auto* aggregate = node.as<Aggregate>()) {
    return std::ranges::none_of(aggregate->calls, [](const auto& call) {
      return rounds(call.as) || (call.as.function->depends_on_order && call.as.order.empty());
    });
  }
  if (is_one_table(input)) return true;
  if (const auto* window = node.as<Window>()) {
    std::vector<OrderKey> keys = window->order;
    for (const ExprPtr& key : window->partition) keys.push_back({.expr = key});
    return orders_fully(keys, input) ||
           std::ranges::none_of(window->calls, [](auto& call) { return depends_on_ties(call.as); });
  }
  if (!node.window() || node.window()->keeps_all() || node.output.empty()) return true;
  return node.as<Sort>() != nullptr && orders_fully(node.as<Sort>()->keys, input);
}

}  // namespace

ColumnSet outer_columns(const Plan& plan) {
  if (plan->inputs.empty()) return {};
  ColumnSet outer = columns_read(*plan);
  for (const Plan& input : plan->inputs) {
    for (const PlanColumn& column : input->output) outer.erase(column.id);
  }
  for (const Plan& input : plan->inputs) outer.merge(outer_columns(input));
  return outer;
}

bool reads_only(const Expr& expr, std::span<const PlanColumn> columns) {
  return std::ranges::all_of(columns_of(expr),
                             [&](ColumnId id) { return position_of(id, columns).has_value(); });
}

bool reads_any(const Expr& expr, std::span<const PlanColumn> columns) {
  return std::ranges::any_of(columns_of(expr),
                             [&](ColumnId id) { return position_of(id, columns).has_value(); });
}

Columns columns_among(std::span<const PlanColumn> columns, const ColumnSet& ids) {
  Columns found;
  for (const PlanColumn& column : columns) {
    if (ids.contains(column.id)) found.push_back(column);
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

Widened with_row_number(const Plan& input, Exprs partition, std::vector<OrderKey> order,
                        RuleContext& context) {
  WindowCall call = make_window_call("row_number", {}, {}, order, context.exprs);
  const PlanColumn number = context.ids.make("#row", call.type);
  return {make_window(input, {.partition = std::move(partition),
                              .order = std::move(order),
                              .calls = {{number, std::move(call)}}}),
          number};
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

  const Widened numbered = with_row_number(input, std::move(partition), order, context);
  const auto is = [&](Comparison comparison, uint64_t rows) {
    return make_comparison(comparison, numbered.column.reference(),
                           make_constant(Value::bigint(std::min<uint64_t>(rows, INT64_MAX))),
                           context.exprs);
  };
  const ExprPtr kept = all_of({window.offset > 0 ? is(Comparison::Greater, window.offset) : nullptr,
                               window.limit ? is(Comparison::LessEqual, *window.end()) : nullptr});
  return with_output(make_filter(numbered.plan, kept), input->output);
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

bool is_repeatable(const Plan& plan) {
  return step_is_repeatable(*plan) && std::ranges::all_of(plan->inputs, is_repeatable);
}

}  // namespace riffle::decorrelation
