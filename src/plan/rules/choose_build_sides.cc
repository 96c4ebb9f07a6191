#include <utility>

#include "plan/estimates.h"
#include "plan/joins.h"
#include "plan/rules/rules.h"

namespace riffle {

Plan choose_build_sides(const Plan& plan, RuleContext& /*context*/) {
  Estimator estimator;
  return rewrite_nodes(plan, [&](PlanNode node) {
    auto* join = std::get_if<Join>(&node.step);
    const std::optional<JoinKind> swapped = join != nullptr ? mirrored(join->kind) : std::nullopt;
    if (swapped && estimator.bytes(node.inputs[0]) < estimator.bytes(node.inputs[1])) {
      join->kind = *swapped;
      std::swap(node.inputs[0], node.inputs[1]);
      for (Join::Key& key : join->keys) std::swap(key.left, key.right);
    }
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
