// The tasks divide the oversized partition of one side, and each reads all of the other side's.
//
//     task 0: left 0, half of left 2     right 0, right 2
//     task 1: left 1, half of left 2     right 1, right 2

#include <algorithm>
#include <numeric>

#include "base/byte_size.h"
#include "stages/planning/spread.h"
#include "stages/rules/regrouping.h"

namespace riffle {
namespace {

/// A partition is oversized if it has this many times the bytes of the median of the others,
constexpr uint64_t skew_factor = 3;
/// and more than the target. This stands in for a target of 0, which only turns off coalescing.
constexpr uint64_t least_target_bytes = uint64_t{1} << 20;

std::optional<uint32_t> oversized(std::span<const PartitionSize> sizes, const Settings& settings) {
  const auto largest = std::ranges::max_element(sizes, {}, &PartitionSize::bytes);
  std::vector<PartitionSize> sorted(sizes.begin(), sizes.end());
  std::ranges::sort(sorted, {}, &PartitionSize::bytes);
  const uint64_t median = sorted[(sorted.size() - 1) / 2].bytes;
  const uint64_t target = settings.aqe_target_partition_bytes;
  if (largest->bytes <= std::max(skew_factor * median, target > 0 ? target : least_target_bytes)) {
    return std::nullopt;
  }
  return static_cast<uint32_t>(largest - sizes.begin());
}

struct Task {
  std::vector<Exchange::Read> reads;
  uint64_t bytes = 0;
};

/// `inputs` are the side to divide, and the other one.
std::optional<Proposal> split(const Stage& stage, std::span<const DividedInput> inputs,
                              const Situation& now) {
  const std::span<const PartitionSize> sizes = inputs[0].sizes;
  const std::optional<uint32_t> hot = oversized(sizes, now.settings);
  // Copying the other side's partition must cost less than the split saves.
  if (!hot || inputs[1].sizes[*hot].bytes > sizes[*hot].bytes / 2) return std::nullopt;

  // Coalescing has freed tasks that the shares can have, so the stage never outgrows its plan.
  std::vector<Task> tasks(sizes.size());
  uint64_t total = sizes[*hot].bytes;
  for (uint32_t task = 0; task < stage.exchange().tasks; ++task) {
    for (const Exchange::Read& read : inputs[0].node->as<Exchange>()->read_by(task)) {
      if (read.partition == *hot) continue;
      tasks[task].reads.push_back(read);
      tasks[task].bytes += sizes[read.partition].bytes;
      total += sizes[read.partition].bytes;
    }
  }
  std::ranges::stable_sort(tasks, {}, &Task::bytes);
  const auto is_light = [&](const Task& task) { return task.bytes < total / tasks.size(); };
  const auto shares = static_cast<uint32_t>(std::ranges::count_if(tasks, is_light));
  if (shares < 2) return std::nullopt;

  std::vector<Reads> reads(2);
  for (uint32_t i = 0; i < tasks.size(); ++i) {
    reads[0].push_back(tasks[i].reads);
    reads[1].push_back(tasks[i].reads);
    if (i >= shares) continue;
    reads[0].back().push_back({.partition = *hot, .share = i, .shares = shares});
    reads[1].back().push_back({.partition = *hot});
    std::vector<uint64_t> rows(2);
    for (const Exchange::Read& read : reads[1].back()) {
      for (size_t side = 0; side < 2; ++side) rows[side] += inputs[side].sizes[read.partition].rows;
    }
    if (!stays_within_limits(stage, inputs, rows, now.settings)) return std::nullopt;
  }
  const StageId id = stage.exchange().stage;
  Plan plan = regrouped(now, stage, inputs, std::move(reads));
  // A step above the join may rely on finding all rows of a key in one task.
  const Plan sender = stages_of(plan).at(id).sender;
  if (!spread_of(*sender->inputs[0], sender->as<Exchange>()->tasks).fault.empty()) {
    return std::nullopt;
  }
  return Proposal{.plan = std::move(plan),
                  .stage = id,
                  .reason = text("partition {} of stage {} holds {} of {}, so {} tasks share it",
                                 *hot, inputs[0].node->as<Exchange>()->stage,
                                 format_bytes(sizes[*hot].bytes), format_bytes(total), shares)};
}

bool is_split(const DividedInput& input) {
  return std::ranges::any_of(input.node->as<Exchange>()->reads, [](const auto& reads) {
    return std::ranges::any_of(reads, [](const Exchange::Read& read) { return read.shares > 1; });
  });
}

}  // namespace

std::optional<Proposal> split_skew(const Situation& now) {
  for (const auto& [id, stage] : now.stages) {
    const std::vector<DividedInput> inputs = divided_inputs(stage, now);
    if (inputs.size() != 2 || std::ranges::any_of(inputs, is_split)) continue;
    const Join* join = nullptr;
    for_each_node(stage.sender, [&](const Plan& node) {
      if (node->as<Join>() != nullptr && exchange_below(node->inputs[0]) == inputs[0].node &&
          exchange_below(node->inputs[1]) == inputs[1].node) {
        join = node->as<Join>();
      }
    });
    for (size_t side = 0; join != nullptr && side < 2; ++side) {
      if (!may_divide(*join, side)) continue;
      const std::array sides = {inputs[side], inputs[1 - side]};
      if (std::optional<Proposal> proposal = split(stage, sides, now)) return proposal;
    }
  }
  return std::nullopt;
}

}  // namespace riffle
