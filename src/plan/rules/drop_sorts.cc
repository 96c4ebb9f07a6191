#include <utility>

#include "plan/rewriting.h"
#include "plan/row_order.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

bool is_ordered(const PlanNode& input, std::span<const OrderKey> keys) {
  const KnownOrder known = ordering_of(input, keys);
  // The rows of one table that tie must come in the order of their addresses, not of further keys.
  return known.keys == keys.size() && (known.is_exact || !has_rows_of_one_scan(input));
}

Plan drop(const Plan& plan, RowOrder order) {
  if (plan->inputs.empty()) return plan;
  PlanNode node = *plan;
  const RowOrder below = order_of_inputs(node, order);
  for (Plan& input : node.inputs) input = drop(input, below);
  const auto* sort = node.as<Sort>();
  if (sort == nullptr) return make_plan(std::move(node));
  const RowWindow window = sort->window;
  const bool is_needed = order == RowOrder::Matters || !window.keeps_all();
  if (is_needed && !is_ordered(*node.inputs[0], sort->keys)) return make_plan(std::move(node));
  const Plan& input = node.inputs[0];
  return with_output(window.keeps_all() ? input : make_limit(input, window), node.output);
}

}  // namespace

Plan drop_sorts(const Plan& plan, RuleContext& /*context*/) {
  return drop(plan, RowOrder::Matters);
}

}  // namespace riffle
