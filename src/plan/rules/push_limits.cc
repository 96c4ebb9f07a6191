#include <utility>

#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

Plan limit(const Plan& plan, const RowWindow& window) {
  if (window.keeps_all()) return plan;
  PlanNode node = *plan;
  if (node.as<Project>() != nullptr) {
    node.inputs[0] = limit(node.inputs[0], window);
  } else if (auto* sort = std::get_if<Sort>(&node.step)) {
    sort->window = sort->window.then(window);
  } else if (auto* inner = std::get_if<Limit>(&node.step)) {
    inner->window = inner->window.then(window);
  } else {
    return make_limit(plan, window);
  }
  return make_plan(std::move(node));
}

}  // namespace

Plan push_limits(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_nodes(plan, [](PlanNode node) {
    const auto* step = node.as<Limit>();
    if (step == nullptr) return make_plan(std::move(node));
    return with_output(limit(node.inputs[0], step->window), node.output);
  });
}

}  // namespace riffle
