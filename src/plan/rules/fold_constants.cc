#include <algorithm>
#include <utility>

#include "expr/node.h"
#include "plan/joins.h"
#include "plan/predicates.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

bool is_never_true(const Exprs& conjuncts) {
  return std::ranges::any_of(conjuncts, [](const ExprPtr& conjunct) {
    return is_constant(conjunct) && conjunct->value != Value::boolean(true);
  });
}

bool is_empty(const Plan& plan) { return plan->window().value_or(RowWindow()).limit == 0; }

bool gives_no_rows(const PlanNode& node) {
  if (const auto* scan = node.as<Scan>()) return is_never_true(scan->filters);
  if (const auto* filter = node.as<Filter>()) {
    return is_empty(node.inputs[0]) || is_never_true(conjuncts_of(filter->predicate));
  }
  const auto* join = node.as<Join>();
  if (join == nullptr) return false;
  for (size_t side = 0; side < 2; ++side) {
    if (keeps_unmatched(join->kind, side) && !is_empty(node.inputs[side])) return false;
  }
  return std::ranges::any_of(node.inputs, is_empty) || is_never_true(conditions_of(*join));
}

}  // namespace

Plan fold_constants(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_nodes(plan, [](PlanNode node) {
    for (ExprPtr* expr : node.exprs()) *expr = folded(*expr);
    if (gives_no_rows(node)) return make_limit(make_plan(std::move(node)), {.limit = 0});
    const auto is_true = [](const ExprPtr& predicate) { return conjuncts_of(predicate).empty(); };
    if (auto* scan = std::get_if<Scan>(&node.step)) std::erase_if(scan->filters, is_true);
    if (auto* join = std::get_if<Join>(&node.step)) set_conditions(*join, conditions_of(*join));
    const auto* filter = node.as<Filter>();
    if (filter == nullptr || !is_true(filter->predicate)) return make_plan(std::move(node));
    return with_output(node.inputs[0], std::move(node.output));
  });
}

}  // namespace riffle
