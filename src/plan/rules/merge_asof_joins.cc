#include <utility>

#include "plan/joins.h"
#include "plan/rules/rules.h"

namespace riffle {

Plan merge_asof_joins(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_nodes(plan, [](PlanNode node) {
    auto* join = std::get_if<Join>(&node.step);
    if (join == nullptr || !join->nearest) return make_plan(std::move(node));
    for (size_t side = 0; side < 2; ++side) {
      std::vector<OrderKey> order;
      for (const Join::Key& key : join->keys) order.push_back({.expr = side_of(key, side)});
      order.push_back({.expr = side == 0 ? join->nearest->left : join->nearest->right,
                       .direction = {.descending = join->nearest->descending}});
      node.inputs[side] = make_sort(node.inputs[side], std::move(order));
    }
    join->merged = Join::Merged{.directions = std::vector<Direction>(join->keys.size())};
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
