#include "stages/stage_graph.h"

#include <algorithm>
#include <utility>

namespace riffle {
namespace {

/// Stops at exchanges.
void walk(const Plan& plan, const std::function<void(const Plan&)>& visit) {
  visit(plan);
  if (plan->as<Exchange>() != nullptr) return;
  for (const Plan& input : plan->inputs) walk(input, visit);
}

void collect(const Plan& plan, std::optional<StageId> current, std::vector<StageId> builds,
             StageGraph& stages) {
  if (const auto* exchange = plan->as<Exchange>()) {
    if (current) stages.at(*current).inputs.push_back(plan);
    if (plan->inputs.empty()) return;
    const bool is_joined = current && !exchange->is_materialized;
    stages[exchange->stage] = {.sender = plan,
                               .receiver = current,
                               .builds = builds,
                               .group = is_joined ? stages.at(*current).group : exchange->stage};
    current = exchange->stage;
  }
  const auto* join = plan->as<Join>();
  if (join == nullptr || join->merged) {
    for (const Plan& input : plan->inputs) collect(input, current, builds, stages);
    return;
  }
  collect(plan->inputs[1], current, builds, stages);
  walk(plan->inputs[1], [&](const Plan& node) {
    const auto* exchange = node->as<Exchange>();
    if (exchange != nullptr && exchange->is_materialized) builds.push_back(exchange->stage);
  });
  collect(plan->inputs[0], current, std::move(builds), stages);
}

}  // namespace

StageGraph stages_of(const Plan& root) {
  StageGraph stages;
  collect(root, std::nullopt, {}, stages);
  return stages;
}

uint32_t largest_group(const StageGraph& stages) {
  std::map<StageId, uint32_t> tasks;
  uint32_t most = 0;
  for (const auto& [id, stage] : stages) {
    most = std::max(most, tasks[stage.group] += stage.exchange().tasks);
  }
  return most;
}

void for_each_node(const Plan& sender, const std::function<void(const Plan&)>& visit) {
  visit(sender);
  walk(sender->inputs[0], visit);
}

Plan with_replaced(const Plan& root, const Plan& node, const Plan& replacement) {
  if (root == node) return replacement;
  std::vector<Plan> inputs = root->inputs;
  for (Plan& input : inputs) input = with_replaced(input, node, replacement);
  if (inputs == root->inputs) return root;
  return make_plan({.step = root->step, .inputs = std::move(inputs), .output = root->output});
}

}  // namespace riffle
