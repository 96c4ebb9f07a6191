#include <algorithm>
#include <utility>

#include "plan/joins.h"
#include "stages/rules/regrouping.h"

namespace riffle {
namespace {

class Skipper {
 public:
  explicit Skipper(const Progress& progress) : progress_(progress) {}

  /// `plan` without the tasks that can give no row that matters.
  Plan skip(const Plan& plan) {
    const auto* exchange = plan->as<Exchange>();
    if (exchange != nullptr && (plan->inputs.empty() || !progress_.is_pending(exchange->stage))) {
      return plan;
    }
    if (exchange != nullptr) {
      if (const auto build = empty_build(*plan->inputs[0])) return without_tasks(plan, *build);
    }
    std::vector<Plan> inputs = plan->inputs;
    const auto build = plan->as<Join>() != nullptr ? own_empty_build(*plan) : std::nullopt;
    for (Plan& input : inputs) input = build ? without_tasks(input, *build) : skip(input);
    if (inputs == plan->inputs) return plan;
    return make_plan({.step = plan->step, .inputs = std::move(inputs), .output = plan->output});
  }

  /// The empty stage, and those that were skipped for it.
  StageId cause = 0;
  std::vector<StageId> skipped;

 private:
  /// The finished stage whose lack of rows leaves a join with none.
  std::optional<StageId> own_empty_build(const PlanNode& join) const {
    if (keeps_unmatched(join.as<Join>()->kind, 0)) return std::nullopt;
    return empty_by(*join.inputs[1], [&](const PlanNode& node) -> std::optional<StageId> {
      const auto* exchange = node.as<Exchange>();
      const auto* finished = exchange != nullptr ? progress_.finished(exchange->stage) : nullptr;
      if (finished == nullptr || finished->total().rows > 0) return std::nullopt;
      return exchange->stage;
    });
  }

  /// The same for any join that leaves `node` with no rows.
  std::optional<StageId> empty_build(const PlanNode& node) const {
    return empty_by(node, [&](const PlanNode& part) {
      return part.as<Join>() != nullptr ? own_empty_build(part) : std::nullopt;
    });
  }

  /// The first answer of `test` for a node without whose rows `node` has none.
  static std::optional<StageId> empty_by(
      const PlanNode& node, const std::function<std::optional<StageId>(const PlanNode&)>& test) {
    if (const std::optional<StageId> found = test(node)) return found;
    const auto* aggregate = node.as<Aggregate>();
    const bool has_total =
        aggregate != nullptr && aggregate->keys.empty() && !aggregate->is_partial;
    if (has_total || node.as<UnionAll>() != nullptr) return std::nullopt;
    const auto* join = node.as<Join>();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (join != nullptr && keeps_unmatched(join->kind, 1 - i)) continue;
      if (const std::optional<StageId> found = empty_by(*node.inputs[i], test)) return found;
    }
    return std::nullopt;
  }

  Plan without_tasks(const Plan& plan, StageId build) {
    const auto* exchange = plan->as<Exchange>();
    if (exchange != nullptr && (plan->inputs.empty() || !progress_.is_pending(exchange->stage))) {
      return plan;
    }
    PlanNode node = *plan;
    if (exchange != nullptr && exchange->tasks > 0) {
      std::get<Exchange>(node.step).tasks = 0;
      cause = build;
      skipped.push_back(exchange->stage);
    }
    for (Plan& input : node.inputs) input = without_tasks(input, build);
    return make_plan(std::move(node));
  }

  const Progress& progress_;
};

}  // namespace

std::optional<Proposal> skip_empty_build(const Situation& now) {
  Skipper skipper(now.progress);
  Plan plan = skipper.skip(now.plan);
  if (skipper.skipped.empty()) return std::nullopt;
  std::string stages;
  for (const StageId id : skipper.skipped) stages += text("{}{}", stages.empty() ? "" : ", ", id);
  return Proposal{.plan = std::move(plan),
                  .stage = std::ranges::max(skipper.skipped),
                  .reason = text("stage {} gave 0 rows, so no task runs in stage{} {}",
                                 skipper.cause, skipper.skipped.size() == 1 ? "" : "s", stages)};
}

}  // namespace riffle
