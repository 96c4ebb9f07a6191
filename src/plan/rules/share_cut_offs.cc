#include <algorithm>
#include <utility>

#include "plan/descent.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// `plan` with its scan following `order`, or null if the cut-off cannot get there.
Plan hand_down(const Plan& plan, Scan::BestFirst order) {
  PlanNode node = *plan;
  if (auto* scan = std::get_if<Scan>(&node.step)) {
    if (!scan->keys().empty()) return nullptr;
    scan->order = std::move(order);
    return make_plan(std::move(node));
  }
  if (node.as<Filter>() != nullptr) {
    // The filter may be what keeps a key from failing.
    const auto may_fail = [](const OrderKey& key) { return can_fail(*key.expr); };
    if (std::ranges::any_of(order.keys, may_fail)) return nullptr;
    order.wanted.reset();
  } else if (node.as<Project>() != nullptr) {
    const Descent descent(node, 0);
    for (OrderKey& key : order.keys) {
      key.expr = descent.below(key.expr);
      if (!key.expr) return nullptr;
    }
  } else {
    // Dropping rows below a limit, an aggregate or a window would change what it gives.
    return nullptr;
  }
  node.inputs[0] = hand_down(node.inputs[0], std::move(order));
  return node.inputs[0] ? make_plan(std::move(node)) : nullptr;
}

}  // namespace

Plan share_cut_offs(const Plan& plan, RuleContext& context) {
  if (!context.settings.enable_topn_runtime_filter) return plan;
  return rewrite_nodes(plan, [&](PlanNode node) {
    auto* sort = std::get_if<Sort>(&node.step);
    const auto is_repeatable = [](const OrderKey& key) { return !is_volatile(*key.expr); };
    if (sort != nullptr && sort->window.limit && std::ranges::all_of(sort->keys, is_repeatable)) {
      const Scan::BestFirst order{
          .keys = sort->keys, .cut_off = context.next_cut_off, .wanted = sort->window.end()};
      if (Plan input = hand_down(node.inputs[0], order)) {
        node.inputs[0] = std::move(input);
        sort->cut_off = context.next_cut_off++;
      }
    }
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
