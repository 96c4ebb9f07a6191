#include <algorithm>
#include <utility>

#include "plan/descent.h"
#include "plan/key_overlap.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// A merge pays if it holds no more than this share of the table at once,
constexpr uint64_t most_open_share = 2;
/// and is made only if those rows take no more than this share of memory_limit.
constexpr uint64_t most_memory_share = 2;

bool merge_pays(const Scan& scan, const Sort& sort, const RuleContext& context) {
  if (!context.settings.sorted_selection_merge_enabled) return false;
  const auto is_repeatable = [](const OrderKey& key) { return !is_volatile(*key.expr); };
  if (!std::ranges::all_of(sort.keys, is_repeatable)) return false;
  const uint64_t open = rows_open_at_once(scan, *sort.keys[0].expr, context.counters);
  if (open > scan.table->rows() / most_open_share) return false;
  const uint64_t held = std::min(open, sort.window.end().value_or(open));
  return held <=
         context.settings.memory_limit / most_memory_share / row_bytes(*scan.table, scan.columns);
}

Plan merged(PlanNode scan_node, std::vector<OrderKey> keys, const RowWindow& window,
            std::vector<PlanColumn> output, ColumnIds& ids) {
  auto& scan = std::get<Scan>(scan_node.step);
  keys.push_back(tie_breaker(keys, read_address(scan, ids)));
  scan.order = Scan::Merged{.keys = std::move(keys), .window = window};
  scan_node.output = std::move(output);
  return make_plan(std::move(scan_node));
}

const Scan* unordered_scan(const Plan& plan) {
  const auto* scan = plan->as<Scan>();
  return scan != nullptr && scan->keys().empty() ? scan : nullptr;
}

bool ends_in_merge(const Plan& plan) {
  return plan->as<Project>() != nullptr ? ends_in_merge(plan->inputs[0])
                                        : plan->as<Scan>() != nullptr;
}

Plan place_sort(PlanNode node, RuleContext& context);

/// What computes `key` in the projection below `sort`, if nothing but this key uses it. The sort
/// can then evaluate it even if it is volatile, as in ORDER BY random().
ExprPtr taken_over(const Expr& key, const PlanNode& sort) {
  if (key.kind != ExprKind::Column || position_of(key.column, sort.output)) return nullptr;
  const auto reads_it = [&](const OrderKey& other) {
    return std::ranges::binary_search(columns_of(*other.expr), key.column);
  };
  if (std::ranges::count_if(sort.as<Sort>()->keys, reads_it) > 1) return nullptr;
  const PlanNode& project = *sort.inputs[0];
  return project.as<Project>()->exprs[position_of(key.column, project.output).value()];
}

/// Swaps a sort with the projection below it. Null if that cannot be done or would not pay.
Plan sort_before_projecting(const PlanNode& node, RuleContext& context) {
  Sort sort = *node.as<Sort>();
  PlanNode project = *node.inputs[0];
  const Descent descent(project, 0);
  for (OrderKey& key : sort.keys) {
    ExprPtr below = descent.below(key.expr);
    key.expr = below ? std::move(below) : taken_over(*key.expr, node);
    if (!key.expr) return nullptr;
  }
  // A full sort would carry a projection's inputs, which may be much wider than its results.
  const auto is_column = [](const ExprPtr& expr) { return expr->kind == ExprKind::Column; };
  const bool pays =
      sort.window.limit || std::ranges::all_of(project.as<Project>()->exprs, is_column);
  const Plan input = project.inputs[0];
  project.inputs[0] =
      place_sort({.step = std::move(sort), .inputs = {input}, .output = input->output}, context);
  if (!pays && !ends_in_merge(project.inputs[0])) return nullptr;
  return with_output(make_plan(std::move(project)), node.output);
}

Plan place_sort(PlanNode node, RuleContext& context) {
  auto& sort = std::get<Sort>(node.step);
  const Plan input = node.inputs[0];
  if (input->as<Project>() != nullptr) {
    if (Plan swapped = sort_before_projecting(node, context)) return swapped;
  }
  const Scan* scan = unordered_scan(input);
  if (scan == nullptr || !merge_pays(*scan, sort, context)) return make_plan(std::move(node));
  return merged(*input, std::move(sort.keys), sort.window, std::move(node.output), context.ids);
}

}  // namespace

Plan order_scans(const Plan& plan, RuleContext& context) {
  const Plan ordered = rewrite_nodes(plan, [&](PlanNode node) {
    if (node.as<Sort>() != nullptr) return place_sort(std::move(node), context);
    // A table is always in the order of its addresses, so a plain LIMIT is a merge too, which
    // counts its way to the offset and lets the other columns be fetched late.
    const auto* limit = node.as<Limit>();
    if (limit != nullptr && unordered_scan(node.inputs[0]) != nullptr &&
        context.settings.sorted_selection_merge_enabled) {
      return merged(*node.inputs[0], {}, limit->window, node.output, context.ids);
    }
    return make_plan(std::move(node));
  });
  return prune_columns(ordered, context);
}

}  // namespace riffle
