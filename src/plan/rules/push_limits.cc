#include <utility>

#include "plan/limits.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {

Plan push_limits(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_nodes(plan, [](PlanNode node) {
    const auto* step = node.as<Limit>();
    if (step == nullptr) return make_plan(std::move(node));
    return with_output(limited(node.inputs[0], step->window), node.output);
  });
}

}  // namespace riffle
