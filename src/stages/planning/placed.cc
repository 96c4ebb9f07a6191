#include "stages/planning/placed.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "plan/joins.h"
#include "stages/planning/scan_shares.h"
#include "stages/planning/spread.h"

namespace riffle {
namespace {

/// How many tasks can get rows at the leaves of a stage.
size_t useful_tasks(const PlanNode& node) {
  if (const auto* exchange = node.as<Exchange>()) return exchange->partitions;
  if (const auto* scan = node.as<Scan>()) {
    return scan->ranges ? scan->ranges->size() : groups_to_read(node).size();
  }
  size_t most = 0;
  for (const Plan& input : node.inputs) most = std::max(most, useful_tasks(*input));
  return most;
}

OrderKeys order_of(const Join& join, const PlanNode& node) {
  if (!join.merged) return join.kept_order;
  for (size_t side = 0; side < 2; ++side) {
    if (!emits_columns(join.kind, side) || pads_with_nulls(join.kind, side)) continue;
    OrderKeys keys = assumed_order(node, side);
    keys.resize(ordering_of(node, keys).keys);
    return keys;
  }
  return {};
}

OrderKeys order_of(const PlanNode& node, std::span<const PlacedPlan> inputs) {
  OrderKeys keys;
  const Overloaded by_step{
      [&](const Scan& scan) {
        if (const auto* merged = std::get_if<Scan::Merged>(&scan.order)) keys = merged->keys;
      },
      [&](const Sort& sort) { keys = sort.keys; },
      [&](const Aggregate& aggregate) {
        for (const Direction direction : aggregate.ordered) {
          keys.push_back({aggregate.keys[keys.size()].column.reference(), direction});
        }
      },
      [&](const Join& join) { keys = order_of(join, node); },
      [&](const Window& window) {
        if (window.is_presorted) keys = inputs[0].order;
      },
      [&](const UnionAll& all) {
        for (const auto& [column, direction] : all.merged) {
          keys.push_back({node.output[column].reference(), direction});
        }
      },
      [&](const auto&) { keys = inputs[0].order; }};
  std::visit(by_step, node.step);
  return without_idle_keys(keys);
}

void expose_columns(PlanNode& node, std::span<const PlacedPlan> inputs) {
  if (node.as<UnionAll>() != nullptr) return;
  if (auto* project = std::get_if<Project>(&node.step)) {
    ColumnSet wanted = columns_read({.step = Sort{.keys = inputs[0].order}});
    for (const PlanColumn& column : node.output) wanted.erase(column.id);
    for (const PlanColumn& column : node.inputs[0]->output) {
      if (!wanted.contains(column.id)) continue;
      project->exprs.push_back(column.reference());
      node.output.push_back(column);
    }
    return;
  }
  node.output.clear();
  const auto* join = node.as<Join>();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (join != nullptr ? emits_columns(join->kind, i) : passes_columns(node)) {
      std::ranges::copy(node.inputs[i]->output, std::back_inserter(node.output));
    }
  }
  for (const PlanColumn* column : columns_defined(node)) node.output.push_back(*column);
}

}  // namespace

PlacedPlan Exchanges::gather(PlacedPlan rows, RowOrder order) const {
  if (rows.is_single) return rows;
  const bool is_in_turn =
      order == RowOrder::Matters && rows.order.empty() && spread_of(*rows.plan, tasks_).is_in_turn;
  PlacedPlan gathered = send(std::move(rows), {.is_in_turn = is_in_turn}, order);
  gathered.is_single = true;
  return gathered;
}

PlacedPlan Exchanges::broadcast(PlacedPlan rows, RowOrder order) const {
  return send(std::move(rows), {.is_broadcast = true}, order);
}

PlacedPlan Exchanges::by_hash(PlacedPlan rows, Exprs keys, RowOrder order) const {
  return send(std::move(rows), {.partitions = tasks_, .keys = std::move(keys)}, order);
}

PlacedPlan Exchanges::by_ranges(PlacedPlan rows, KeyRanges ranges, RowOrder order) const {
  const auto partitions = static_cast<uint32_t>(ranges.size());
  return send(std::move(rows), {.partitions = partitions, .ranges = std::move(ranges)}, order);
}

PlacedPlan Exchanges::store(PlacedPlan rows) const {
  return send(std::move(rows), {.is_materialized = true}, RowOrder::Ignored);
}

PlacedPlan Exchanges::send(PlacedPlan rows, Exchange exchange, RowOrder order) const {
  if (!rows.is_single) {
    exchange.tasks = static_cast<uint32_t>(std::clamp<size_t>(useful_tasks(*rows.plan), 1, tasks_));
  }
  if (order == RowOrder::Ignored) rows.order.clear();
  exchange.order = rows.order;
  return {.plan = make_plan(
              {.step = std::move(exchange), .inputs = {rows.plan}, .output = rows.plan->output}),
          .order = std::move(rows.order)};
}

PlacedPlan in_same_stage(PlanNode node, std::vector<PlacedPlan> inputs) {
  node.inputs.clear();
  for (const PlacedPlan& input : inputs) node.inputs.push_back(input.plan);
  expose_columns(node, inputs);
  OrderKeys order = order_of(node, inputs);
  return {.plan = make_plan(std::move(node)),
          .is_single = std::ranges::any_of(inputs, &PlacedPlan::is_single),
          .order = std::move(order)};
}

}  // namespace riffle
