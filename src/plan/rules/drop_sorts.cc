#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "plan/properties.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

enum class RowOrder : uint8_t { Ignored, Matters };

RowOrder order_of_inputs(const PlanNode& node, RowOrder of_output) {
  const auto matters_if = [](bool truth) { return truth ? RowOrder::Matters : RowOrder::Ignored; };
  const Overloaded by_step{
      [](const Sort&) { return RowOrder::Ignored; },
      [](const Join&) { return RowOrder::Ignored; },
      [](const Limit&) { return RowOrder::Matters; },
      [&](const Window& window) { return matters_if(window.order.empty()); },
      [&](const Aggregate& aggregate) {
        return matters_if(std::ranges::any_of(aggregate.calls, [](const auto& call) {
          return call.as.function->depends_on_order && call.as.order.empty();
        }));
      },
      [&](const auto&) { return of_output; }};
  return std::visit(by_step, node.step);
}

bool is_ordered(const PlanNode& input, std::span<const OrderKey> keys) {
  const KnownOrder known = ordering_of(input);
  if (known.keys.size() < keys.size()) return false;
  // The rows of one table that tie must come in the order of their addresses, not of further keys.
  const bool has_more_keys = known.keys.size() > keys.size() || !known.is_whole;
  if (has_more_keys && has_rows_of_one_scan(input)) return false;
  return std::equal(keys.begin(), keys.end(), known.keys.begin(), [](const auto& a, const auto& b) {
    return a.direction == b.direction && equivalent(*a.expr, *b.expr);
  });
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
