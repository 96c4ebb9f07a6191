#include "stages/validator.h"

#include <algorithm>
#include <numeric>

#include "plan/checker.h"
#include "stages/planning/spread.h"
#include "stages/stage_graph.h"

namespace riffle {
namespace {

bool are_same(const ExprPtr& a, const ExprPtr& b) { return equivalent(*a, *b); }

bool is_same_key(const OrderKey& a, const OrderKey& b) {
  return a.direction == b.direction && are_same(a.expr, b.expr);
}

bool have_same_order(const Exchange& a, const Exchange& b) {
  return a.is_in_turn == b.is_in_turn && std::ranges::equal(a.order, b.order, is_same_key);
}

/// Whether two exchanges send the same, however it is read.
bool send_alike(const PlanNode& one, const PlanNode& other) {
  const Exchange& a = *one.as<Exchange>();
  const Exchange& b = *other.as<Exchange>();
  const bool have_same_ranges = a.ranges && b.ranges
                                    ? is_same_key(a.ranges->key, b.ranges->key) &&
                                          a.ranges->boundaries == b.ranges->boundaries
                                    : !a.ranges && !b.ranges;
  return a.tasks == b.tasks && a.partitions == b.partitions && have_same_ranges &&
         a.is_materialized == b.is_materialized && have_same_order(a, b) &&
         std::ranges::equal(a.keys, b.keys, are_same) &&
         std::ranges::equal(one.output, other.output, {}, &PlanColumn::id, &PlanColumn::id);
}

/// The order of a query's rows is the order that its top stage makes of what it receives.
bool keeps_order(const StageGraph& proposed, const StageGraph& present) {
  const auto sorts_of = [](const StageGraph& stages) {
    std::vector<OrderKey> keys;
    for (Plan node = stages.at(0).sender; node->inputs.size() == 1; node = node->inputs[0]) {
      if (const auto* sort = node->as<Sort>()) std::ranges::copy(sort->keys, back_inserter(keys));
    }
    return keys;
  };
  const auto is_kept = [&](const auto& entry) {
    const auto before = present.find(entry.first);
    return before == present.end() ||
           have_same_order(entry.second.exchange(), before->second.exchange());
  };
  const std::vector<OrderKey> before = sorts_of(present);
  const std::vector<OrderKey> after = sorts_of(proposed);
  // Dropping a shuffle can bring the sorts of another stage into view.
  return std::ranges::all_of(proposed, is_kept) && after.size() >= before.size() &&
         std::equal(before.begin(), before.end(), after.begin(), is_same_key);
}

}  // namespace

std::string fault_of(const Plan& staged, std::span<const PlanColumn> output) {
  if (staged->as<Exchange>() == nullptr || staged->as<Exchange>()->tasks > 1) {
    return "the result does not come from one task";
  }
  try {
    check_plan(*staged, output);
  } catch (const Error& error) {
    return error.what();
  }
  const StageGraph stages = stages_of(staged);
  for (const auto& [id, stage] : stages) {
    if (stage.exchange().tasks == 0) continue;
    const Spread rows = spread_of(*stage.sender->inputs[0], stage.exchange().tasks);
    if (!rows.fault.empty()) return text("in stage {}, {}", id, rows.fault);
    if (rows.has_copies) return text("stage {} sends rows more than once", id);
    for (const Plan& input : stage.inputs) {
      const Exchange& read = *input->as<Exchange>();
      if (!stages.contains(read.stage)) return text("stage {} is missing", read.stage);
      if (!read.is_materialized && !read.reads.empty()) {
        return text("stage {} streams, so its partitions cannot be regrouped", read.stage);
      }
    }
  }
  return "";
}

std::string objection_to(const Plan& proposed, const Plan& present, const Progress& progress,
                         uint32_t thread_budget) {
  if (std::string fault = fault_of(proposed, present->output); !fault.empty()) return fault;
  const StageGraph before = stages_of(present);
  const StageGraph after = stages_of(proposed);
  for (const auto& [id, started] : progress.started) {
    const auto stage = after.find(id);
    // Plans are immutable, so a stage that is untouched has the very same nodes.
    if (stage == after.end() || stage->second.sender->inputs != before.at(id).sender->inputs ||
        !send_alike(*stage->second.sender, *before.at(id).sender)) {
      return text("it changes stage {}, which has {}", id,
                  started.is_finished ? "finished" : "started");
    }
  }
  if (!keeps_order(after, before)) return "it changes the order of rows";
  std::map<StageId, std::vector<uint32_t>> groups;
  for (const auto& [id, stage] : after) groups[stage.group].push_back(stage.exchange().tasks);
  for (const auto& [id, tasks] : groups) {
    // The tasks of one stage never wait for each other, so they need not all run at once.
    const uint32_t sum = std::accumulate(tasks.begin(), tasks.end(), 0U);
    if (tasks.size() > 1 && sum > thread_budget) {
      return text("{} tasks would run together, and the thread budget is {}", sum, thread_budget);
    }
  }
  return "";
}

}  // namespace riffle
