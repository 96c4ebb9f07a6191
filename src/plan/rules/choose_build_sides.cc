#include <utility>

#include "plan/build_side.h"
#include "plan/joins.h"
#include "plan/row_order.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// The first key of a top-N above, if there is one, and the share of the rows that it keeps.
struct Lead {
  OrderKeys key;
  double share = 1;
};

/// A cut-off reaches only the side that probes, and only from a join that keeps that side's rows.
bool probe_takes(const PlanNode& join, const Lead& lead) {
  return streams(join, 0) && !keys_below(join, 0, lead.key).empty();
}

Plan choose(const Plan& plan, Lead lead, Estimator& estimator, const Settings& settings) {
  PlanNode node = *plan;
  if (const auto* join = node.as<Join>(); join != nullptr && mirrored(join->kind)) {
    if (estimator.bytes(node.inputs[0]) < estimator.bytes(node.inputs[1])) {
      node = with_sides_swapped(std::move(node));
    }
    PlanNode swapped = with_sides_swapped(node);
    if (!probe_takes(node, lead) && probe_takes(swapped, lead) &&
        should_probe_with_right(make_plan(node), lead.share, estimator, settings)) {
      node = std::move(swapped);
    }
  }
  const auto* sort = node.as<Sort>();
  const bool is_top = sort != nullptr && sort->window.limit && settings.enable_topn_runtime_filter;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    Lead below;
    if (is_top && !sort->keys.empty()) {
      below = {.key = {sort->keys[0]},
               .share = static_cast<double>(sort->window.end().value()) /
                        estimator.rows(node.inputs[0])};
    } else if (!lead.key.empty() && streams(node, i) && !node.window()) {
      below = {.key = keys_below(node, i, lead.key), .share = lead.share};
    }
    node.inputs[i] = choose(node.inputs[i], std::move(below), estimator, settings);
  }
  return make_plan(std::move(node));
}

}  // namespace

Plan choose_build_sides(const Plan& plan, RuleContext& context) {
  Estimator estimator;
  return choose(plan, {}, estimator, context.settings);
}

}  // namespace riffle
