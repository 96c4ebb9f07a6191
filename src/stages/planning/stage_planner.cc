#include "stages/planning/stage_planner.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "plan/rules/rules.h"
#include "stages/planning/placement.h"
#include "stages/planning/signals.h"
#include "stages/validator.h"

namespace riffle {
namespace {

/// Numbers the stages from the top, and chooses which exchanges are materialized.
class Modes {
 public:
  explicit Modes(ExchangeMode mode) : mode_(mode) {}

  /// What lies between a node and the query's reader.
  struct Above {
    size_t exchanges = 0;
    /// Whether a limit can stop the node early.
    bool is_limited = false;
    /// Whether its rows go to the build side of a hash join in the same stage.
    bool is_built = false;
    /// The shared cut-offs that are published above it.
    std::set<CutOffId> cut_offs;
  };

  Plan choose(const Plan& plan, Above above) {
    PlanNode node = *plan;
    if (auto* exchange = std::get_if<Exchange>(&node.step)) {
      exchange->stage = next_stage_++;
      exchange->is_materialized |= is_materialized(*plan, above);
      ++above.exchanges;
      above.is_built = false;
    } else if (node.as<Sort>() != nullptr || node.as<Contenders>() != nullptr) {
      above.cut_offs.merge(cut_offs_of(node));
    }
    const auto* join = node.as<Join>();
    const bool has_limit = node.window().value_or(RowWindow()).limit.has_value();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      Above of_input = above;
      of_input.is_limited = (above.is_limited || has_limit) && streams(*plan, i);
      of_input.is_built |= join != nullptr && !join->merged && i == 1;
      node.inputs[i] = choose(node.inputs[i], std::move(of_input));
    }
    return make_plan(std::move(node));
  }

 private:
  bool is_materialized(const PlanNode& node, const Above& above) const {
    const Exchange& exchange = *node.as<Exchange>();
    const bool is_last = above.exchanges <= 1 && !above.is_built;
    if (mode_ == ExchangeMode::Streaming || is_last) return false;
    if (mode_ == ExchangeMode::Materialized) return true;
    // Storing rows pays where their sizes can change the plan, unless it keeps a limit or a cut-off
    // from stopping the stage that makes them.
    const bool tells_much = exchange.partitions > 1 || above.is_built;
    return tells_much && exchange.order.empty() && !above.is_limited &&
           !follows_any(node, above.cut_offs);
  }

  static bool follows_any(const PlanNode& node, const std::set<CutOffId>& ids) {
    const auto is_wanted = [&](CutOffId id) { return ids.contains(id); };
    const auto does = [&](const Plan& input) { return follows_any(*input, ids); };
    return !ids.empty() && (std::ranges::any_of(cut_offs_of(node), is_wanted) ||
                            std::ranges::any_of(node.inputs, does));
  }

  ExchangeMode mode_;
  StageId next_stage_ = 0;
};

}  // namespace

Plan plan_stages(const Plan& plan, uint32_t tasks, bool has_workers, RuleContext context,
                 const std::optional<Writers>& writers) {
  Placement placement(tasks, has_workers, context);
  const Plan placed = writers ? placement.place(plan, *writers) : placement.place(plan);
  Plan staged =
      make_plan({.step = Exchange{.is_in_turn = true}, .inputs = {placed}, .output = plan->output});
  staged = prune_columns(staged, context);
  staged = Modes(context.settings.exchange_mode).choose(staged, {});
  staged = connect_signals(staged, context.settings);
  if (const std::string fault = fault_of(staged, plan->output); !fault.empty()) {
    throw internal_error("the plan's stages are wrong: {}", fault);
  }
  return staged;
}

}  // namespace riffle
