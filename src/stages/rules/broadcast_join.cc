#include <algorithm>
#include <utility>

#include "base/byte_size.h"
#include "plan/joins.h"
#include "stages/planning/spread.h"
#include "stages/rules/regrouping.h"

namespace riffle {
namespace {

/// The Exchange of a join's side, if that is shuffled and has not been regrouped.
const Exchange* shuffle_of(const PlanNode& join, size_t side) {
  const auto* exchange = join.inputs[side]->as<Exchange>();
  const bool is_plain = exchange != nullptr && !exchange->is_broadcast && exchange->reads.empty();
  return is_plain && exchange->partitions > 1 ? exchange : nullptr;
}

/// Puts the small side on the right. Returns false if the join does not allow that.
bool swap_sides(PlanNode& node) {
  auto& join = std::get<Join>(node.step);
  const std::optional<JoinKind> kind = mirrored(join.kind);
  if (!kind || !join.kept_order.empty()) return false;
  join.kind = *kind;
  std::swap(node.inputs[0], node.inputs[1]);
  for (Join::Key& key : join.keys) key = {key.right, key.left, key.nulls_match};
  return true;
}

/// Whether tasks that get other rows than those of their keys might have too many of something.
bool could_pass_limits(const Stage& stage, const Plan& join, const Settings& settings) {
  bool could = false;
  for_each_node(stage.sender, [&](const Plan& node) {
    const auto* aggregate = node->as<Aggregate>();
    could |= settings.num_groups_limit && aggregate != nullptr && !aggregate->keys.empty();
    could |= settings.max_rows_in_join && node->as<Join>() != nullptr && node != join;
  });
  return could;
}

std::optional<Proposal> broadcast(const Stage& stage, const Plan& plan, size_t side,
                                  const Situation& now) {
  const Exchange* small = shuffle_of(*plan, side);
  const Exchange* large = shuffle_of(*plan, 1 - side);
  if (small == nullptr || large == nullptr || !small->is_materialized) return std::nullopt;
  const Progress::Started* finished = now.progress.finished(small->stage);
  if (finished == nullptr) return std::nullopt;
  const auto [rows, bytes] = finished->total();
  const Settings& settings = now.settings;
  if (bytes > settings.broadcast_threshold_bytes ||
      rows > settings.max_rows_in_join.value_or(rows) || could_pass_limits(stage, plan, settings)) {
    return std::nullopt;
  }
  const bool drops_shuffle = now.progress.is_pending(large->stage);
  // Where both sides are shuffled already, the gain is in building the table from the smaller.
  const Progress::Started* other = now.progress.finished(large->stage);
  if (!drops_shuffle && (side == 1 || other == nullptr || other->total().bytes / 2 <= bytes)) {
    return std::nullopt;
  }

  PlanNode node = *plan;
  if ((side == 0 && !swap_sides(node)) || !may_divide(*node.as<Join>(), 0)) return std::nullopt;
  node.inputs[1] = with_exchange(node.inputs[1], [](Exchange& all) { all.is_broadcast = true; });
  uint32_t tasks = stage.exchange().tasks;
  if (drops_shuffle) {
    tasks = large->tasks;
    node.inputs[0] = node.inputs[0]->inputs[0];
  }
  Plan sender = with_replaced(stage.sender, plan, make_plan(std::move(node)));
  sender = with_exchange(sender, [&](Exchange& exchange) { exchange.tasks = tasks; });
  // A step above the join may rely on the shuffle.
  if (tasks == 0 || !spread_of(*sender->inputs[0], tasks).fault.empty()) return std::nullopt;
  Plan proposed = with_replaced(now.plan, stage.sender, sender);
  // The stages that streamed into the dropped one now run with the join.
  if (largest_group(stages_of(proposed)) > std::max(now.thread_budget, largest_group(now.stages))) {
    return std::nullopt;
  }
  return Proposal{
      .plan = std::move(proposed),
      .stage = stage.exchange().stage,
      .reason = text("stage {} gave {} rows in {}, so every task reads them all{}", small->stage,
                     rows, format_bytes(bytes),
                     drops_shuffle ? text(", and stage {} is not shuffled", large->stage) : "")};
}

}  // namespace

std::optional<Proposal> broadcast_join(const Situation& now) {
  if (now.settings.broadcast_threshold_bytes == 0) return std::nullopt;
  std::optional<Proposal> proposal;
  for (const auto& [id, stage] : now.stages) {
    if (!now.progress.is_pending(id) || stage.exchange().tasks == 0) continue;
    for_each_node(stage.sender, [&](const Plan& node) {
      const auto* join = node->as<Join>();
      if (join == nullptr || join->merged) return;
      if (!proposal) proposal = broadcast(stage, node, 1, now);
      if (!proposal) proposal = broadcast(stage, node, 0, now);
    });
  }
  return proposal;
}

}  // namespace riffle
