#include "stages/validator.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "plan/checker.h"
#include "plan/sameness.h"
#include "stages/planning/spread.h"
#include "stages/stage_graph.h"

namespace riffle {
namespace {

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
         std::ranges::equal(a.keys, b.keys, is_same_expr) &&
         std::ranges::equal(one.output, other.output, {}, &PlanColumn::id, &PlanColumn::id);
}

/// The sorts and limits between the result and the first step with several inputs, from the top.
std::vector<const PlanNode*> ordering_steps(const PlanNode& root) {
  std::vector<const PlanNode*> steps;
  for (const PlanNode* node = &root;; node = node->inputs[0].get()) {
    if (node->window()) steps.push_back(node);
    if (node->inputs.size() != 1) return steps;
  }
}

std::span<const OrderKey> keys_of(const PlanNode& node) {
  if (const auto* scan = node.as<Scan>()) return scan->keys();
  const auto* sort = node.as<Sort>();
  return sort != nullptr ? sort->keys : std::span<const OrderKey>();
}

bool order_alike(const PlanNode* a, const PlanNode* b) {
  const RowWindow one = a->window().value_or(RowWindow());
  const RowWindow other = b->window().value_or(RowWindow());
  return one.offset == other.offset && one.limit == other.limit &&
         std::ranges::equal(keys_of(*a), keys_of(*b), is_same_key);
}

bool keeps_order(const StageGraph& proposed, const StageGraph& present) {
  const auto is_kept = [&](const auto& entry) {
    const auto before = present.find(entry.first);
    return before == present.end() ||
           have_same_order(entry.second.exchange(), before->second.exchange());
  };
  return std::ranges::all_of(proposed, is_kept) &&
         std::ranges::equal(ordering_steps(*proposed.at(0).sender),
                            ordering_steps(*present.at(0).sender), order_alike);
}

/// Whether each stage has an id of its own, which is higher than that of its receiver.
bool is_numbered(const PlanNode& node, StageId least, std::set<StageId>& seen) {
  if (const auto* exchange = node.as<Exchange>(); exchange != nullptr && !node.inputs.empty()) {
    if (exchange->stage < least || !seen.insert(exchange->stage).second) return false;
    least = exchange->stage + 1;
  }
  return std::ranges::all_of(node.inputs,
                             [&](const Plan& input) { return is_numbered(*input, least, seen); });
}

std::string fault_in_reading(const Exchange& read, const StageGraph& stages) {
  const auto sender = stages.find(read.stage);
  if (sender == stages.end()) return text("stage {} is missing", read.stage);
  const Exchange& sent = sender->second.exchange();
  if (read.partitions != sent.partitions || read.is_materialized != sent.is_materialized) {
    return text("stage {} is not read as it is sent", read.stage);
  }
  if (!read.is_materialized && !read.reads.empty()) {
    return text("stage {} streams, so its partitions cannot be regrouped", read.stage);
  }
  for (const std::vector<Exchange::Read>& reads : read.reads) {
    for (const Exchange::Read& one : reads) {
      if (one.partition < read.partitions) continue;
      return text("stage {} has no partition {}", read.stage, one.partition);
    }
  }
  return "";
}

/// A stage that loses all its tasks although no finished stage is empty.
std::optional<StageId> skipped_without_cause(const StageGraph& proposed, const Progress& progress) {
  for (const auto& [id, started] : progress.started) {
    if (started.is_finished && started.total().rows == 0) return std::nullopt;
  }
  for (const auto& [id, stage] : proposed) {
    if (stage.exchange().tasks == 0) return id;
  }
  return std::nullopt;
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
  if (std::set<StageId> seen; !is_numbered(*staged, 0, seen) || !seen.contains(0)) {
    return "its stages are not numbered from the top";
  }
  const StageGraph stages = stages_of(staged);
  for (const auto& [id, stage] : stages) {
    if (stage.exchange().tasks == 0) continue;
    for (const Plan& input : stage.inputs) {
      std::string fault = fault_in_reading(*input->as<Exchange>(), stages);
      if (!fault.empty()) return fault;
    }
    const Spread rows = spread_of(*stage.sender->inputs[0], stage.exchange().tasks);
    if (!rows.fault.empty()) return text("in stage {}, {}", id, rows.fault);
    if (rows.has_copies) return text("stage {} sends rows more than once", id);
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
  if (!std::ranges::equal(proposed->output, present->output, {}, &PlanColumn::id,
                          &PlanColumn::id)) {
    return "it changes the columns of the result";
  }
  if (!keeps_order(after, before)) return "it changes the order or the limit of the result";
  if (const std::optional<StageId> id = skipped_without_cause(after, progress)) {
    return text("it skips stage {}, though no stage is empty", *id);
  }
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
