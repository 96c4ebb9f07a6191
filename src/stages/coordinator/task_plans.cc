#include "stages/coordinator/task_plans.h"

#include <algorithm>
#include <utility>

#include "columns/hashing.h"
#include "expr/build.h"
#include "stages/planning/scan_shares.h"

namespace riffle {
namespace {

/// True for the values of one range.
ExprPtr is_in_range(const KeyRanges& ranges, size_t index, const ExprContext& exprs) {
  using enum Comparison;
  if (index >= ranges.size()) return make_constant(Value::boolean(false));
  const auto& [key, direction] = ranges.key;
  Exprs bounds;
  const auto add = [&](Comparison comparison, const Value& boundary) {
    bounds.push_back(make_comparison(comparison, ranges.key.expr, make_constant(boundary), exprs));
  };
  const size_t last = ranges.size() - 1;
  if (index > 0) add(direction.descending ? LessEqual : GreaterEqual, ranges.boundaries[index - 1]);
  if (index < last) add(direction.descending ? Greater : Less, ranges.boundaries[index]);
  const bool has_nulls = index == (direction.nulls_first ? 0 : last);
  return has_nulls ? make_or({make_and(bounds), make_is_null(key)}) : make_and(bounds);
}

/// The row groups whose addresses a task gets through `exchange`, if it is one by address.
std::optional<std::span<const RowGroup>> groups_sent(const Fetch& fetch, const Exchange* exchange,
                                                     uint32_t task) {
  if (exchange == nullptr || !exchange->ranges || !exchange->reads.empty() ||
      columns_of(*exchange->ranges->key.expr) != std::vector{fetch.address}) {
    return std::nullopt;
  }
  const std::span<const RowGroup> groups = fetch.table->groups();
  const auto start_of = [&](size_t range) {
    if (range == 0) return groups.begin();
    if (range >= exchange->ranges->size()) return groups.end();
    const auto address =
        static_cast<uint64_t>(exchange->ranges->boundaries[range - 1].as_integer());
    return std::ranges::lower_bound(groups, address, {}, &RowGroup::first_address);
  };
  return std::span(start_of(task), start_of(task + 1));
}

class Binder {
 public:
  Binder(uint32_t tasks, const ExprContext& exprs) : tasks_(tasks), exprs_(exprs) {}

  /// A copy of `node` for each task.
  std::vector<PlanNode> bind(const PlanNode& node) {
    std::vector<PlanNode> copies(tasks_.size(), node);
    if (const auto* scan = node.as<Scan>()) bind_scans(*scan, copies);
    for (uint32_t task = 0; node.as<Fetch>() != nullptr && task < copies.size(); ++task) {
      auto& fetch = std::get<Fetch>(copies[task].step);
      if (const auto groups = groups_sent(fetch, node.inputs[0]->as<Exchange>(), task)) {
        narrow(fetch.table, *groups, task);
      }
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const PlanNode& input = *node.inputs[i];
      std::vector<PlanNode> inputs =
          input.as<Exchange>() == nullptr
              ? bind(input)
              : std::vector(copies.size(), PlanNode{.step = input.step, .output = input.output});
      for (size_t task = 0; task < copies.size(); ++task) {
        copies[task].inputs[i] = make_plan(std::move(inputs[task]));
      }
    }
    return copies;
  }

  std::vector<TaskPlan> finish(std::vector<PlanNode> roots) && {
    for (size_t i = 0; i < roots.size(); ++i) tasks_[i].plan = make_plan(std::move(roots[i]));
    return std::move(tasks_);
  }

 private:
  void bind_scans(const Scan& whole, std::span<PlanNode> copies) {
    const auto count = static_cast<uint32_t>(copies.size());
    const bool is_ranged = whole.ranges && count > 1;
    const std::vector<RowGroup> groups = groups_to_read(copies[0]);
    const auto shares = shares_of(groups, count);
    for (uint32_t task = 0; task < count; ++task) {
      auto& scan = std::get<Scan>(copies[task].step);
      if (is_ranged) scan.filters.push_back(is_in_range(*whole.ranges, task, exprs_));
      scan.ranges.reset();
      narrow(scan.table, is_ranged ? groups_to_read(copies[task]) : shares[task], task);
    }
  }

  void narrow(std::shared_ptr<const Snapshot>& table, std::span<const RowGroup> groups,
              uint32_t task) {
    std::string& file = tasks_[task].file;
    if (file.empty() && !groups.empty()) file = table->files()[groups[0].file]->name();
    table = table->part(groups);
  }

  std::vector<TaskPlan> tasks_;
  const ExprContext& exprs_;
};

}  // namespace

std::vector<TaskPlan> task_plans(const Stage& stage, const ExprContext& exprs) {
  Binder binder(stage.exchange().tasks, exprs);
  std::vector<PlanNode> roots = binder.bind(*stage.sender);
  return std::move(binder).finish(std::move(roots));
}

std::vector<std::string> assign_workers(std::span<const TaskPlan> tasks,
                                        std::span<const std::string> workers, uint64_t seed) {
  const std::hash<std::string> hash;
  std::vector<size_t> loads(workers.size());
  std::vector<std::string> chosen;
  chosen.reserve(tasks.size());
  for (const TaskPlan& task : tasks) {
    // Each task ranks the workers in its own way, so losing one moves few of the others' tasks.
    const uint64_t key = task.file.empty() ? seed + chosen.size() : hash(task.file);
    std::optional<std::pair<uint64_t, size_t>> best;
    for (size_t i = 0; i < workers.size(); ++i) {
      if (loads[i] > chosen.size() / workers.size()) continue;
      best = std::max(best, std::optional(std::pair(mix_bits(key ^ hash(workers[i])), i)));
    }
    ++loads[best.value().second];
    chosen.push_back(workers[best.value().second]);
  }
  return chosen;
}

}  // namespace riffle
