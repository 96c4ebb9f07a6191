#include <algorithm>
#include <utility>

#include "plan/descent.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

Plan place_sort(PlanNode node);

/// What computes `key` in the projection below `sort`, if nothing but this key uses it. The sort
/// can then evaluate it even if it is volatile, as in ORDER BY random().
ExprPtr taken_over(const Expr& key, const PlanNode& sort) {
  if (key.kind != ExprKind::Column || position_of(key.column, sort.output)) return nullptr;
  const auto reads_it = [&](const OrderKey& other) {
    return std::ranges::binary_search(columns_of(*other.expr), key.column);
  };
  if (std::ranges::count_if(sort.as<Sort>()->keys, reads_it) > 1) return nullptr;
  const PlanNode& project = *sort.inputs[0];
  return project.as<Project>()->exprs[position_of(key.column, project.output).value()];
}

/// Swaps a sort with the projection below it. Null if that cannot be done or would not pay.
Plan sort_before_projecting(const PlanNode& node) {
  Sort sort = *node.as<Sort>();
  PlanNode project = *node.inputs[0];
  const Descent descent(project, 0);
  for (OrderKey& key : sort.keys) {
    ExprPtr below = descent.below(key.expr);
    key.expr = below ? std::move(below) : taken_over(*key.expr, node);
    if (!key.expr) return nullptr;
  }
  // A full sort would carry a projection's inputs, which may be much wider than its results.
  const auto is_column = [](const ExprPtr& expr) { return expr->kind == ExprKind::Column; };
  if (!sort.window.limit && !std::ranges::all_of(project.as<Project>()->exprs, is_column))
    return nullptr;
  const Plan input = project.inputs[0];
  project.inputs[0] =
      place_sort({.step = std::move(sort), .inputs = {input}, .output = input->output});
  return with_output(make_plan(std::move(project)), node.output);
}

Plan place_sort(PlanNode node) {
  const Plan swapped =
      node.inputs[0]->as<Project>() != nullptr ? sort_before_projecting(node) : nullptr;
  return swapped ? swapped : make_plan(std::move(node));
}

}  // namespace

Plan push_sorts(const Plan& plan, RuleContext& context) {
  const Plan pushed = rewrite_nodes(plan, [](PlanNode node) {
    return node.as<Sort>() != nullptr ? place_sort(std::move(node)) : make_plan(std::move(node));
  });
  return prune_columns(pushed, context);
}

}  // namespace riffle
