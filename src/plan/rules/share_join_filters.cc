#include <algorithm>
#include <utility>

#include "plan/descent.h"
#include "plan/estimates.h"
#include "plan/joins.h"
#include "plan/partial_groups.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// A filter that passes a greater share of the rows costs more than it saves.
constexpr double most_passed_share = 0.6;

/// What one side of a join has that equals `key` in every row that it emits.
ExprPtr partner_of(const Expr& key, const Join& join, size_t side) {
  if (keeps_unmatched(join.kind, 0) || keeps_unmatched(join.kind, 1)) return nullptr;
  for (const Join::Key& pair : join.keys) {
    if (equivalent(*side_of(pair, 1 - side), key)) return side_of(pair, side);
  }
  return nullptr;
}

/// `plan` with the filter in the scans that supply `key`, or null if it reaches none.
Plan hand_down(const Plan& plan, const ExprPtr& key, JoinFilterId filter, PartialGroups groups) {
  if (!groups.allowed_in(*plan)) return nullptr;
  // A scan would compute the key for rows that the steps above it drop.
  if (!key || can_fail(*key) || columns_of(*key).empty()) return nullptr;
  PlanNode node = *plan;
  if (auto* scan = std::get_if<Scan>(&node.step)) {
    if (!node.window().value_or(RowWindow()).keeps_all()) return nullptr;
    scan->joined.push_back({.key = key, .filter = filter});
    return make_plan(std::move(node));
  }
  const auto* join = node.as<Join>();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    ExprPtr below = Descent(*plan, i).below(key);
    if (!below && join != nullptr) below = partner_of(*key, *join, i);
    if (Plan input = hand_down(node.inputs[i], below, filter, groups.below(*plan)))
      node.inputs[i] = std::move(input);
  }
  return node.inputs == plan->inputs ? nullptr : make_plan(std::move(node));
}

bool should_pay(const Join::Key& key, const PlanNode& join, Estimator& estimator) {
  if (join.as<Join>()->hints.strategy == JoinStrategy::DynamicBroadcast) return true;
  // Estimates err, and a scan gives up on a filter that drops little, so a cheap one is tried.
  constexpr double cheap_share = 1.0 / 16;
  if (estimator.rows(join.inputs[1]) <= cheap_share * estimator.rows(join.inputs[0])) return true;
  const Domain built = estimator.domain(*key.right, join.inputs);
  const Domain shared = shared_domain(estimator.domain(*key.left, join.inputs), built);
  const double values = std::min(estimator.rows(join.inputs[1]), built.distinct);
  return values <= most_passed_share * shared.distinct;
}

}  // namespace

Plan share_join_filters(const Plan& plan, RuleContext& context) {
  Estimator estimator;
  return rewrite_nodes(plan, [&](PlanNode node) {
    auto* join = std::get_if<Join>(&node.step);
    if (join == nullptr || join->merged || keeps_unmatched(join->kind, 0))
      return make_plan(std::move(node));
    // The join's condition meets only rows that match, but its keys meet all.
    const auto key_can_fail = [](const Join::Key& key) { return can_fail(*key.left); };
    const PartialGroups groups = std::ranges::any_of(join->keys, key_can_fail)
                                     ? PartialGroups::forbidden()
                                     : PartialGroups();
    for (Join::Key& key : join->keys) {
      if (key.nulls_match || !should_pay(key, node, estimator)) continue;
      if (Plan probed = hand_down(node.inputs[0], key.left, context.next_join_filter, groups)) {
        node.inputs[0] = std::move(probed);
        key.filter = context.next_join_filter++;
      }
    }
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
