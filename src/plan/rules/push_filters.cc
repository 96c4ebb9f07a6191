#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "plan/descent.h"
#include "plan/joins.h"
#include "plan/known_bounds.h"
#include "plan/predicates.h"
#include "plan/properties.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

Plan push(const Plan& plan, const Exprs& conjuncts);

void add_parts(Exprs& conjuncts, const ExprPtr& predicate) {
  for (const ExprPtr& part : factored_conjuncts(predicate)) add_conjunct(conjuncts, part);
}

/// Whether a conjunct has to wait above the conjuncts that are `kept` above a step.
bool must_stay(const Expr& conjunct, const Exprs& kept) {
  // A scan may test a row twice, or never. And one that can fail must not overtake its guard.
  return is_volatile(conjunct) || (!kept.empty() && can_fail(conjunct));
}

/// Shares out the conjuncts above a join, and those of its condition.
class JoinPush {
 public:
  explicit JoinPush(const PlanNode& node)
      : node_(node),
        kind_(node.as<Join>()->kind),
        sides_{separable_columns(node, 0), separable_columns(node, 1)},
        bounds_(node) {}

  Plan apply(const Exprs& above) {
    for (const ExprPtr& conjunct : factored_conjuncts(node_.as<Join>()->condition)) {
      place_condition(conjunct);
    }
    for (const ExprPtr& conjunct : above) place_filter(conjunct);

    PlanNode node = node_;
    set_conditions(std::get<Join>(node.step), conditions_);
    const std::vector<Join::Key> equalities = equalities_of(node);
    // By the right side's turn, all that reached the left one is known.
    for (size_t side = 0; side < 2; ++side) {
      if (!keeps_unmatched(kind_, side)) infer(equalities, side, *node.inputs[1 - side]);
      node.inputs[side] = push(node.inputs[side], pushed_[side]);
    }
    return filtered(make_plan(std::move(node)), kept_);
  }

 private:
  void place_condition(const ExprPtr& conjunct) {
    const bool can_move = !is_volatile(*conjunct) && !bounds_.may_fail(*conjunct);
    for (size_t side = 0; side < 2; ++side) {
      if (keeps_unmatched(kind_, side)) continue;
      if (can_move && reads_only(*conjunct, sides_[side])) {
        return add_conjunct(pushed_[side], conjunct);
      }
    }
    add_conjunct(conditions_, conjunct);
    for (size_t side = 0; side < 2; ++side) {
      if (!keeps_unmatched(kind_, side)) push_implied(*conjunct, side);
    }
  }

  void place_filter(const ExprPtr& conjunct) {
    if (must_stay(*conjunct, kept_)) return kept_.push_back(conjunct);
    if (kind_ == JoinKind::Inner) return place_condition(conjunct);
    for (size_t side = 0; side < 2; ++side) {
      if (pads_with_nulls(kind_, side) || !emits_columns(kind_, side)) continue;
      if (!reads_only(*conjunct, sides_[side])) {
        push_implied(*conjunct, side);
      } else if (keeps_every_row(kind_, side) || !bounds_.may_fail(*conjunct)) {
        return add_conjunct(pushed_[side], conjunct);
      }
    }
    kept_.push_back(conjunct);
  }

  void push_implied(const Expr& conjunct, size_t side) {
    if (const ExprPtr implied = implied_for(conjunct, sides_[side])) {
      add_parts(pushed_[side], implied);
    }
  }

  /// What holds for one side of an equality holds for the other in every match.
  void infer(std::span<const Join::Key> equalities, size_t side, const PlanNode& other) {
    std::unordered_map<ColumnId, Exprs> tested;
    for (const Exprs* known : {&pushed_[1 - side], &conditions_}) {
      for (const ExprPtr& conjunct : *known) {
        if (const auto subject = subject_of(*conjunct)) tested[*subject].push_back(conjunct);
      }
    }
    for (const Join::Key& key : equalities) {
      const Expr& from = *side_of(key, 1 - side);
      const ExprPtr& to = side_of(key, side);
      if (from.kind != ExprKind::Column || !equal_means_same(from.type) || can_fail(*to)) continue;
      Exprs facts = facts_about(other, {.id = from.column, .name = from.name, .type = from.type});
      std::ranges::copy(tested[from.column], std::back_inserter(facts));
      const auto restate = [&](const ExprPtr& part) {
        return part->kind == ExprKind::Column ? to : nullptr;
      };
      for (const ExprPtr& fact : facts) add_conjunct(pushed_[side], rewrite(fact, restate));
    }
  }

  const PlanNode& node_;
  JoinKind kind_;
  std::array<ColumnSet, 2> sides_;
  KnownBounds bounds_;
  std::array<Exprs, 2> pushed_;
  Exprs conditions_;
  Exprs kept_;
};

Plan push_into_scan(PlanNode node, const Exprs& conjuncts) {
  Exprs kept;
  for (const ExprPtr& conjunct : conjuncts) {
    add_conjunct(must_stay(*conjunct, kept) ? kept : std::get<Scan>(node.step).filters, conjunct);
  }
  return filtered(make_plan(std::move(node)), kept);
}

/// For the steps other than scans, filters and joins. A conjunct goes into all inputs or none.
Plan push_through(PlanNode node, const Exprs& conjuncts) {
  std::vector<Descent> descents;
  for (size_t i = 0; !conjuncts.empty() && i < node.inputs.size(); ++i) {
    descents.emplace_back(node, i);
  }
  std::vector<Exprs> pushed(node.inputs.size());
  Exprs kept;
  for (const ExprPtr& conjunct : conjuncts) {
    Exprs forms;
    forms.reserve(descents.size());
    for (const Descent& descent : descents) forms.push_back(descent.below(conjunct));
    // An unnest drops the rows whose lists are empty.
    const bool is_guarded = node.as<Unnest>() != nullptr && can_fail(*conjunct);
    if (is_guarded || must_stay(*conjunct, kept) || std::ranges::count(forms, nullptr) > 0) {
      add_conjunct(kept, conjunct);
      continue;
    }
    for (size_t i = 0; i < forms.size(); ++i) add_parts(pushed[i], forms[i]);
  }
  for (size_t i = 0; i < pushed.size(); ++i) node.inputs[i] = push(node.inputs[i], pushed[i]);
  return filtered(make_plan(std::move(node)), kept);
}

/// Applies `conjuncts` to the output of `plan`, as far down as each can go.
Plan push(const Plan& plan, const Exprs& conjuncts) {
  if (const auto* filter = plan->as<Filter>()) {
    Exprs all = factored_conjuncts(filter->predicate);
    for (const ExprPtr& conjunct : conjuncts) add_conjunct(all, conjunct);
    return with_output(push(plan->inputs[0], all), plan->output);
  }
  if (plan->as<Join>() != nullptr) return JoinPush(*plan).apply(conjuncts);
  if (plan->as<Scan>() == nullptr) return push_through(*plan, conjuncts);
  return conjuncts.empty() ? plan : push_into_scan(*plan, conjuncts);
}

}  // namespace

Plan push_filters(const Plan& plan, RuleContext& /*context*/) { return push(plan, {}); }

}  // namespace riffle
