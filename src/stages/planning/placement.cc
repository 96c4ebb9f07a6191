#include "stages/planning/placement.h"

#include <algorithm>
#include <utility>

#include "plan/rewriting.h"
#include "stages/planning/spread.h"

namespace riffle {
namespace {

bool has_volatile(const Exprs& exprs) {
  return std::ranges::any_of(exprs, [](const ExprPtr& expr) { return is_volatile(*expr); });
}

PlacedPlan as_one_task(const PlanNode& node) {
  std::vector<PlacedPlan> inputs;
  inputs.reserve(node.inputs.size());
  for (const Plan& input : node.inputs) inputs.push_back(as_one_task(*input));
  PlacedPlan rows = in_same_stage(node, std::move(inputs));
  rows.is_single = true;
  return rows;
}

/// Ranges of addresses that hold about as many rows, and cut no row group.
KeyRanges address_ranges(const Snapshot& table, ExprPtr address, uint32_t tasks) {
  KeyRanges ranges{.key = {.expr = std::move(address)}};
  for (const RowGroup& group : table.groups().subspan(std::min<size_t>(1, table.groups().size()))) {
    if (ranges.size() == tasks || group.first_address < table.rows() / tasks * ranges.size()) {
      continue;
    }
    ranges.boundaries.push_back(Value::integer(TypeId::UInt64, group.first_address));
  }
  return ranges;
}

}  // namespace

Plan Placement::place(const Plan& plan) {
  if (exchanges_.tasks() == 1) return plan;
  return exchanges_.gather(place(plan, Demand()), RowOrder::Matters).plan;
}

PlacedPlan Placement::place(const Plan& plan, Demand demand) {
  const PlanNode& node = *plan;
  if (node.as<Scan>() != nullptr) return place_scan(node);
  const RowWindow window = node.window().value_or(RowWindow());
  // Nothing below it will run.
  if (window.limit == 0) return as_one_task(node);

  Inputs inputs;
  inputs.reserve(node.inputs.size());
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const bool is_limited = (demand.is_limited || window.limit) && streams(node, i);
    inputs.push_back(place(
        node.inputs[i], {.order = order_of_inputs(node, demand.order), .is_limited = is_limited}));
  }
  if (node.as<Join>() != nullptr) return place_join(node, std::move(inputs));
  if (node.as<UnionAll>() != nullptr) return place_union(node, std::move(inputs), demand);
  if (node.as<Fetch>() != nullptr) return place_fetch(node, std::move(inputs[0]));
  if (inputs[0].is_single) return in_same_stage(node, std::move(inputs));

  if (node.as<Aggregate>() != nullptr) return place_aggregate(node, std::move(inputs[0]), demand);
  if (node.as<Window>() != nullptr) return place_window(node, std::move(inputs[0]));
  if (node.as<Sort>() != nullptr) return place_sort(node, std::move(inputs[0]));
  if (node.as<Limit>() == nullptr) return in_same_stage(node, std::move(inputs));
  if (!window.limit) return gather_window(std::move(inputs[0]), window);
  return gather_window(in_same_stage({.step = Limit{{.limit = window.end()}}}, std::move(inputs)),
                       window);
}

PlacedPlan Placement::place_scan(PlanNode node) {
  auto& scan = std::get<Scan>(node.step);
  const RowWindow window = node.window().value_or(RowWindow());
  // One task can count its way to a deep offset, where several would each have to send as much.
  const bool is_deep = window.offset >= context_.settings.sorted_selection_merge_block_size;
  if (is_deep || window.limit == 0 || scan.table->rows() <= 1) return as_one_task(node);
  if (auto* merged = std::get_if<Scan::Merged>(&scan.order)) merged->window = {0, window.end()};
  return gather_window(in_same_stage(std::move(node), {}), window);
}

PlacedPlan Placement::place_sort(PlanNode node, PlacedPlan input) {
  auto& sort = std::get<Sort>(node.step);
  // The merge must see the values that the sort saw, so a volatile key is computed only once.
  Project project;
  std::vector<PlanColumn> columns = input.plan->output;
  for (const PlanColumn& column : columns) project.exprs.push_back(column.reference());
  for (OrderKey& key : sort.keys) {
    if (!is_volatile(*key.expr)) continue;
    columns.push_back(context_.ids.make(to_sql(*key.expr), key.expr->type));
    project.exprs.push_back(std::exchange(key.expr, columns.back().reference()));
  }
  if (columns.size() > input.plan->output.size()) {
    input = in_same_stage({.step = std::move(project), .output = std::move(columns)}, {input});
  }
  const RowWindow window = std::exchange(sort.window, {.limit = sort.window.end()});
  return gather_window(in_same_stage(std::move(node), {std::move(input)}), window);
}

PlacedPlan Placement::place_fetch(PlanNode node, PlacedPlan input) {
  // One task has all the threads of its process. But it has only one worker's, and that worker may
  // know few of the footers. The rows find back into their order if they have one.
  if (has_workers_ && !input.order.empty()) {
    const Fetch& fetch = *node.as<Fetch>();
    const std::span<const PlanColumn> columns = input.plan->output;
    const PlanColumn& address = columns[position_of(fetch.address, columns).value()];
    KeyRanges ranges = address_ranges(*fetch.table, address.reference(), exchanges_.tasks());
    if (input.is_single && ranges.size() > 1) {
      input = exchanges_.by_ranges(std::move(input), std::move(ranges), RowOrder::Matters);
    }
  }
  return in_same_stage(std::move(node), {std::move(input)});
}

PlacedPlan Placement::place_window(const PlanNode& node, PlacedPlan input) {
  if (!needs_no_exchange(node, {input})) {
    input = bring_together(std::move(input), node.as<Window>()->partition,
                           order_of_inputs(node, RowOrder::Ignored));
  }
  return in_same_stage(node, {std::move(input)});
}

PlacedPlan Placement::place_union(const PlanNode& node, Inputs inputs, Demand demand) {
  const bool is_in_turn = demand.order == RowOrder::Matters && node.as<UnionAll>()->merged.empty();
  if (is_in_turn || std::ranges::any_of(inputs, &PlacedPlan::is_single)) {
    for (PlacedPlan& input : inputs) {
      input = exchanges_.gather(std::move(input), order_of_inputs(node, demand.order));
    }
  }
  return in_same_stage(node, std::move(inputs));
}

PlacedPlan Placement::gather_window(PlacedPlan rows, RowWindow window) const {
  if (window.keeps_all()) return rows;
  return in_same_stage({.step = Limit{window}},
                       {exchanges_.gather(std::move(rows), RowOrder::Matters)});
}

PlacedPlan Placement::bring_together(PlacedPlan rows, const Exprs& keys, RowOrder order) const {
  // Only a gather can keep the order of the files, since no key describes it.
  const bool needs_turns = order == RowOrder::Matters && rows.order.empty() &&
                           spread_of(*rows.plan, exchanges_.tasks()).is_in_turn;
  if (keys.empty() || has_volatile(keys) || needs_turns) {
    return exchanges_.gather(std::move(rows), order);
  }
  return exchanges_.by_hash(std::move(rows), keys, order);
}

bool Placement::needs_no_exchange(const PlanNode& node, const Inputs& inputs) const {
  if (std::ranges::all_of(inputs, &PlacedPlan::is_single)) return true;
  return std::ranges::none_of(inputs, &PlacedPlan::is_single) &&
         spread_of(*in_same_stage(node, inputs).plan, exchanges_.tasks()).fault.empty();
}

}  // namespace riffle
