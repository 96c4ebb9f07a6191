#include <algorithm>
#include <utility>

#include "plan/descent.h"
#include "stages/planning/colocate.h"
#include "stages/planning/placement.h"
#include "stages/planning/sampling.h"

namespace riffle {
namespace {

/// Reading a few row groups twice is far cheaper than an exchange. If many reach into several
/// ranges, their bounds also say little about the sizes of those.
constexpr double most_passes = 1.25;

using Send = std::function<PlacedPlan(PlacedPlan rows, Exprs keys, RowOrder order)>;

/// Null unless `plan` ends in a full sort, and then in projections.
Plan sent_before_sorting(const Plan& plan, Exprs keys, const Send& send) {
  PlanNode node = *plan;
  const auto* sort = node.as<Sort>();
  if (sort != nullptr ? sort->presorted > 0 : node.as<Project>() == nullptr) return nullptr;
  const Descent descent(node, 0);
  for (ExprPtr& key : keys) {
    key = descent.below(key);
    if (!key) return nullptr;
  }
  Plan& input = node.inputs[0];
  input = sort != nullptr ? send({.plan = input}, std::move(keys), RowOrder::Ignored).plan
                          : sent_before_sorting(input, std::move(keys), send);
  return input ? make_plan(std::move(node)) : nullptr;
}

/// Divides ordered rows by `keys`. Each receiver sorts its share, or else merges it.
PlacedPlan sent_in_order(PlacedPlan rows, const Exprs& keys, const Send& send) {
  if (Plan sorted = sent_before_sorting(rows.plan, keys, send)) return {.plan = std::move(sorted)};
  return send(std::move(rows), keys, RowOrder::Matters);
}

/// Has each task read one range of `key` from its table. Null unless the footers show that to be
/// cheap.
Plan read_by_ranges(const Plan& plan, const OrderKey& key, uint32_t tasks) {
  std::optional<KeyRanges> ranges = ranges_for(plan, key.expr, tasks);
  if (!ranges) return nullptr;
  ranges->key = key;
  if (key.direction.descending) std::ranges::reverse(ranges->boundaries);
  return divided_by(plan, std::move(*ranges), most_passes);
}

}  // namespace

bool has_sort(const Plan& plan) {
  return plan->as<Sort>() != nullptr || std::ranges::any_of(plan->inputs, has_sort);
}

Plan Placement::place(const Plan& plan, const Writers& writers) {
  if (!writers.has_many_files || exchanges_.tasks() == 1) {
    return exchanges_.store({.plan = place(plan), .is_single = true}).plan;
  }
  PlacedPlan rows = place(plan, Demand());
  if (writers.is_sorted && !rows.is_single && !rows.order.empty()) {
    Exprs partition;
    for (const size_t column : writers.partition_columns) {
      partition.push_back(plan->output[column].reference());
    }
    const Send by_hash = std::bind_front(&Exchanges::by_hash, exchanges_);
    rows = partition.empty() ? cut_into_ranges(std::move(rows))
                             : sent_in_order(std::move(rows), partition, by_hash);
  }
  return exchanges_.store(std::move(rows)).plan;
}

PlacedPlan Placement::cut_into_ranges(PlacedPlan rows) const {
  const OrderKey key = rows.order[0];
  if (Plan divided = read_by_ranges(rows.plan, key, exchanges_.tasks())) {
    return {.plan = std::move(divided)};
  }
  const std::vector<Value> boundaries =
      sampled_boundaries(rows.plan, key, exchanges_.tasks(), context_);
  if (boundaries.empty()) return exchanges_.gather(std::move(rows), RowOrder::Matters);
  const auto by_ranges = [&](PlacedPlan sent, const Exprs& keys, RowOrder order) {
    return exchanges_.by_ranges(std::move(sent), {{keys[0], key.direction}, boundaries}, order);
  };
  return sent_in_order(std::move(rows), {key.expr}, by_ranges);
}

}  // namespace riffle
