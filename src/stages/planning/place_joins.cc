#include <algorithm>
#include <utility>

#include "plan/joins.h"
#include "stages/planning/colocate.h"
#include "stages/planning/placement.h"
#include "stages/planning/spread.h"

namespace riffle {
namespace {

/// The positions of the keys by which rows can be sent. A volatile one would not be the same there.
std::vector<size_t> routable_keys(const Join& join) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < join.keys.size(); ++i) {
    if (!is_volatile(*join.keys[i].left) && !is_volatile(*join.keys[i].right)) {
      positions.push_back(i);
    }
  }
  return positions;
}

Exprs keys_at(const Join& join, std::span<const size_t> positions, size_t side) {
  Exprs keys;
  for (const size_t position : positions) keys.push_back(side_of(join.keys[position], side));
  return keys;
}

}  // namespace

PlacedPlan Placement::place_join(const PlanNode& node, Inputs inputs) {
  const Join& join = *node.as<Join>();
  const Settings& settings = context_.settings;
  const auto order = [&](size_t side) {
    return assumed_order(node, side).empty() ? RowOrder::Ignored : RowOrder::Matters;
  };
  const auto joined = [&] { return in_same_stage(node, std::move(inputs)); };
  const std::vector<size_t> keys = routable_keys(join);
  const uint64_t threshold = settings.broadcast_threshold_bytes;
  const bool is_small =
      threshold > 0 && estimator_.bytes(node.inputs[1]) <= static_cast<double>(threshold);
  const bool sends_whole = keys.empty() || (is_small && !join.merged) ||
                           join.hints.strategy == JoinStrategy::DynamicBroadcast;

  const bool is_free_to_choose = join.hints.strategy == JoinStrategy::Any && threshold > 0;
  if (join.hints.is_colocated || (is_free_to_choose && !sends_whole)) colocate(join, inputs);
  if (needs_no_exchange(node, inputs)) return joined();

  if (sends_whole && !inputs[0].is_single && may_divide(join, 0)) {
    inputs[1] = exchanges_.broadcast(std::move(inputs[1]), order(1));
    return joined();
  }
  if (keys.empty() || (sends_whole && inputs[0].is_single)) {
    for (size_t i = 0; i < 2; ++i) inputs[i] = exchanges_.gather(std::move(inputs[i]), order(i));
    return joined();
  }

  // A side that is divided by keys of the join stays, and the other comes to it.
  for (size_t side = 0; side < 2; ++side) {
    if (inputs[side].is_single) continue;
    const Spread rows = spread_of(*inputs[side].plan, exchanges_.tasks());
    const std::optional<std::vector<size_t>> shared = join_keys_of(rows, join, side);
    const auto is_routable = [&](size_t key) { return std::ranges::binary_search(keys, key); };
    if (!shared || !std::ranges::all_of(*shared, is_routable)) continue;
    Exprs by = keys_at(join, *shared, 1 - side);
    PlacedPlan& other = inputs[1 - side];
    if (std::optional<KeyRanges> ranges = rows.partitioned->ranges) {
      ranges->key.expr = by[0];
      other = exchanges_.by_ranges(std::move(other), std::move(*ranges), order(1 - side));
    } else {
      other = exchanges_.by_hash(std::move(other), std::move(by), order(1 - side));
    }
    return joined();
  }
  for (size_t i = 0; i < 2; ++i) {
    inputs[i] = exchanges_.by_hash(std::move(inputs[i]), keys_at(join, keys, i), order(i));
  }
  return joined();
}

void Placement::colocate(const Join& join, Inputs& inputs) const {
  if (inputs[0].is_single || inputs[1].is_single) return;
  const double most_passes = cheap_passes * (join.hints.is_colocated ? 2 : 1);
  // If one side has its ranges already, the other can only take the same.
  for (size_t side = 0; side < 2; ++side) {
    const Spread rows = spread_of(*inputs[side].plan, exchanges_.tasks());
    const std::optional<std::vector<size_t>> keys = join_keys_of(rows, join, side);
    std::optional<KeyRanges> ranges = keys ? rows.partitioned->ranges : std::nullopt;
    if (!keys || !ranges) continue;
    ranges->key.expr = side_of(join.keys[keys->front()], 1 - side);
    Plan& other = inputs[1 - side].plan;
    if (Plan divided = divided_by(other, *ranges, most_passes)) other = std::move(divided);
    return;
  }
  Plan left_alone;
  for (const Join::Key& key : join.keys) {
    std::optional<KeyRanges> ranges = ranges_for(inputs[0].plan, key.left, exchanges_.tasks());
    const Plan left = ranges ? divided_by(inputs[0].plan, *ranges, most_passes) : nullptr;
    if (!ranges || !left) continue;
    ranges->key.expr = key.right;
    if (Plan right = divided_by(inputs[1].plan, *ranges, most_passes)) {
      inputs[0].plan = left;
      inputs[1].plan = std::move(right);
      return;
    }
    left_alone = left;
  }
  // Then at least the left side need not move.
  if (left_alone && join.hints.is_colocated) inputs[0].plan = left_alone;
}

}  // namespace riffle
