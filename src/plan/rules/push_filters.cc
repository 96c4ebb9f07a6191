#include <algorithm>
#include <utility>

#include "expr/build.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

Plan filter_above(Plan plan, const Exprs& conjuncts) {
  return conjuncts.empty() ? plan : make_filter(std::move(plan), make_and(conjuncts));
}

/// `conjunct` as it reads below `node`, or null if it must stay above.
ExprPtr below(const PlanNode& node, const ExprPtr& conjunct) {
  // A scan may test a row twice, or never.
  if (is_volatile(*conjunct)) return nullptr;
  if (node.as<Project>() != nullptr) return before_projection(conjunct, node);
  if (const auto* sort = node.as<Sort>()) return sort->window.keeps_all() ? conjunct : nullptr;
  return node.as<Scan>() != nullptr ? conjunct : nullptr;
}

/// Applies `conjuncts` to the output of `plan`, as far down as each can go.
Plan push(const Plan& plan, const Exprs& conjuncts) {
  if (const auto* filter = plan->as<Filter>()) {
    Exprs all = conjuncts_of(filter->predicate);
    all.insert(all.end(), conjuncts.begin(), conjuncts.end());
    return with_output(push(plan->inputs[0], all), plan->output);
  }
  Exprs pushed;
  Exprs kept;
  for (const ExprPtr& conjunct : conjuncts) {
    // One that can fail must not overtake another, which may be its guard.
    const ExprPtr moved = kept.empty() || !can_fail(*conjunct) ? below(*plan, conjunct) : nullptr;
    if (moved) {
      std::ranges::copy(conjuncts_of(moved), std::back_inserter(pushed));
    } else {
      kept.push_back(conjunct);
    }
  }
  PlanNode node = *plan;
  if (auto* scan = std::get_if<Scan>(&node.step)) {
    scan->filters.insert(scan->filters.end(), pushed.begin(), pushed.end());
  } else {
    node.inputs[0] = push(node.inputs[0], pushed);
  }
  return filter_above(make_plan(std::move(node)), kept);
}

}  // namespace

Plan push_filters(const Plan& plan, RuleContext& /*context*/) { return push(plan, {}); }

}  // namespace riffle
