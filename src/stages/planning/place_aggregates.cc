#include <algorithm>
#include <utility>

#include "expr/aggregate_phases.h"
#include "plan/sameness.h"
#include "stages/planning/colocate.h"
#include "stages/planning/placement.h"

namespace riffle {
namespace {

std::shared_ptr<const BoundAggregate> phase_of(const AggregateCall& call, AggregatePhase phase) {
  return std::make_shared<const BoundAggregate>(in_phase(*call.function, phase));
}

/// Has `below` group by what `expr` computes, and returns the column that it makes of it.
ExprPtr group_below(Aggregate& below, const ExprPtr& expr, ColumnIds& ids) {
  below.keys.push_back({.column = ids.make(to_sql(*expr), expr->type), .as = expr});
  return below.keys.back().column.reference();
}

}  // namespace

PlacedPlan Placement::place_aggregate(const PlanNode& node, PlacedPlan input, Demand demand) {
  if (needs_no_exchange(node, {input})) return in_same_stage(node, {std::move(input)});
  const Aggregate& aggregate = *node.as<Aggregate>();
  // An ordered exchange of clustered rows would keep all senders but one waiting. With a range of
  // the leading key each, the tasks need none.
  if (!aggregate.ordered.empty() && !demand.is_limited) {
    const auto ranges = ranges_for(input.plan, aggregate.keys[0].as, exchanges_.tasks());
    const PlacedPlan divided{
        .plan = ranges ? divided_by(input.plan, *ranges, cheap_passes) : nullptr,
        .order = input.order};
    if (divided.plan && needs_no_exchange(node, {divided})) return in_same_stage(node, {divided});
  }
  const auto all_calls = [&](const auto& test) {
    return std::ranges::all_of(aggregate.calls, [&](const auto& call) {
      return !call.as.function->depends_on_order && test(call.as);
    });
  };
  if (all_calls([](const AggregateCall& call) { return !call.is_distinct; })) {
    return aggregate_in_phases(aggregate, std::move(input), demand);
  }
  const auto is_like_first = [&](const AggregateCall& call) {
    return call.is_distinct && !call.filter &&
           std::ranges::equal(call.args, aggregate.calls[0].as.args, is_same_expr) &&
           std::ranges::none_of(call.args, [](const ExprPtr& arg) { return is_volatile(*arg); });
  };
  // The distinct rows are not groups that the user asked for, so they must not meet that limit.
  if (all_calls(is_like_first) && aggregate.ordered.empty() &&
      !context_.settings.num_groups_limit) {
    return aggregate_distinct_rows(aggregate, std::move(input));
  }
  Exprs keys;
  for (const auto& key : aggregate.keys) keys.push_back(key.as);
  return in_same_stage(
      node, {bring_together(std::move(input), keys, order_of_inputs(node, RowOrder::Ignored))});
}

PlacedPlan Placement::aggregate_in_phases(const Aggregate& whole, PlacedPlan input, Demand demand) {
  Aggregate partial{.ordered = whole.ordered, .is_partial = true};
  Aggregate final = whole;
  Exprs keys;
  for (auto& key : final.keys) {
    key.as = group_below(partial, key.as, context_.ids);
    partial.keys.back().column.name = key.column.name;
    keys.push_back(key.as = partial.keys.back().column.reference());
  }
  for (auto& [column, call] : final.calls) {
    AggregateCall first = call;
    first.function = phase_of(call, AggregatePhase::Partial);
    first.order.clear();
    const PlanColumn states = context_.ids.make(to_sql(first), first.function->type);
    partial.calls.push_back({.column = states, .as = std::move(first)});
    call = {.function = phase_of(call, AggregatePhase::Final), .args = {states.reference()}};
  }
  // A few ordered groups are merged soonest by one task.
  if (demand.is_limited && !whole.ordered.empty()) keys.clear();
  const RowOrder order = whole.ordered.empty() ? RowOrder::Ignored : RowOrder::Matters;
  PlacedPlan partials = in_same_stage({.step = std::move(partial)}, {std::move(input)});
  return in_same_stage({.step = std::move(final)},
                       {bring_together(std::move(partials), keys, order)});
}

/// Removes the repeats first, which spreads the work even if there are few groups.
PlacedPlan Placement::aggregate_distinct_rows(Aggregate whole, PlacedPlan input) {
  Aggregate distinct;
  for (auto& key : whole.keys) key.as = group_below(distinct, key.as, context_.ids);
  Exprs args = whole.calls[0].as.args;
  for (ExprPtr& arg : args) arg = group_below(distinct, arg, context_.ids);
  for (auto& call : whole.calls) call.as = {.function = call.as.function, .args = args};
  PlacedPlan rows = place_aggregate({.step = std::move(distinct)}, std::move(input), {});
  return place_aggregate({.step = std::move(whole)}, std::move(rows), {});
}

}  // namespace riffle
