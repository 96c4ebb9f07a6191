#include <algorithm>
#include <utility>

#include "plan/limits.h"
#include "plan/order_planner.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// Goes from the top down, since a step that is asked for an order should choose that one. `share`
/// is how much of a plan's output is estimated to be read.
class OrderUse {
 public:
  explicit OrderUse(RuleContext& context) : context_(context), planner_(context) {}

  Plan visit(const Plan& plan, double share) {
    if (plan->inputs.empty()) return plan;
    if (planner_.keeps_few_ranks(*plan)) {
      PlanNode filter = *plan;
      PlanNode window = *filter.inputs[0];
      window.inputs[0] = visit(window.inputs[0], 1);
      filter.inputs[0] = make_plan(std::move(window));
      return make_plan(std::move(filter));
    }
    const bool is_decided = !assumed_order(*plan, 0).empty();
    PlanNode node = *(is_decided ? plan : decide(plan, share));
    if (const auto window = node.window(); window && !node.inputs.empty()) {
      share = planner_.share_read(node.inputs[0], *window, share);
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      node.inputs[i] = visit(node.inputs[i], streams(node, i) ? share : 1);
    }
    return make_plan(std::move(node));
  }

 private:
  Plan decide(const Plan& plan, double share) {
    if (plan->as<Sort>() != nullptr) return replace_sort(*plan, share);
    if (plan->as<Limit>() != nullptr) return merge_by_address(plan);
    const OrderRequest any{.share = share};
    OrderedPlan ordered;
    if (plan->as<Aggregate>() != nullptr) ordered = planner_.stream_groups(plan, any);
    if (plan->as<Window>() != nullptr) ordered = planner_.stream_window(plan, any);
    if (plan->as<Join>() != nullptr) ordered = planner_.merge_join(plan, any);
    return ordered ? ordered.plan : plan;
  }

  Plan replace_sort(PlanNode node, double share) {
    auto& sort = std::get<Sort>(node.step);
    const OrderedPlan input = planner_.ask(
        node.inputs[0], {.keys = sort.keys,
                         .share = planner_.share_read(node.inputs[0], sort.window, share),
                         .saving = Saving::Sort,
                         .limit = sort.window.end()});
    if (input && input.keys == sort.keys.size()) {
      const Plan rest = with_output(limited(input.plan, sort.window), node.output);
      // A sort that was below this one now takes its place.
      return rest->as<Sort>() != nullptr && rest->as<Sort>()->presorted == 0
                 ? replace_sort(*rest, share)
                 : rest;
    }
    const auto is_constant = [](const OrderKey& key) { return !adds_to_order(*key.expr, {}); };
    if (!std::ranges::all_of(std::span(sort.keys).first(input.keys), is_constant)) {
      sort.presorted = input.keys;
      node.inputs[0] = input.plan;
    } else if (sort.window.limit) {
      sort.obstacle = input ? "the first key is a constant" : input.obstacle;
    }
    return make_plan(std::move(node));
  }

  /// A table is always in the order of its addresses, so a plain LIMIT is a merge too, which counts
  /// its way to the offset and lets the other columns be fetched late.
  Plan merge_by_address(const Plan& limit) {
    PlanNode node = *limit->inputs[0];
    auto* scan = std::get_if<Scan>(&node.step);
    if (scan == nullptr || !scan->keys().empty() ||
        !context_.settings.sorted_selection_merge_enabled) {
      return limit;
    }
    scan->order = Scan::Merged{.keys = {tie_breaker({}, read_address(*scan, context_.ids))},
                               .window = limit->as<Limit>()->window};
    node.output = limit->output;
    return make_plan(std::move(node));
  }

  RuleContext& context_;
  OrderPlanner planner_;
};

}  // namespace

Plan use_order(const Plan& plan, RuleContext& context) {
  return prune_columns(OrderUse(context).visit(plan, 1), context);
}

}  // namespace riffle
