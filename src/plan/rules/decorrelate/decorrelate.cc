// Replaces each lateral join by ordinary ones, innermost first, in the cheapest way that fits:
//
//   1. A subquery without a table, such as an UNNEST, runs on the outer rows themselves.
//   2. Correlation that can be lifted to the subquery's top becomes the join's condition.
//   3. Any other subquery is expanded over the distinct values of its outer columns.

#include <algorithm>
#include <utility>

#include "expr/build.h"
#include "plan/joins.h"
#include "plan/rules/decorrelate/correlation.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace decorrelation {
namespace {

bool is_total_aggregate(const PlanNode& node) {
  return node.as<Aggregate>() != nullptr && node.as<Aggregate>()->keys.empty();
}

bool keeps_first_row(const PlanNode& node) {
  return node.window() && node.window()->offset == 0 && node.window()->limit != 0;
}

/// Whether `plan` is one row that projections, filters and limits then work on.
bool starts_from_one_row(const PlanNode& plan) {
  if (is_one_row(plan) || is_total_aggregate(plan)) return true;
  return (plan.as<Project>() != nullptr || plan.as<Filter>() != nullptr || keeps_first_row(plan)) &&
         starts_from_one_row(*plan.inputs[0]);
}

/// `subquery` with `left` in place of its one row, if all its steps work row by row. Else null.
Plan run_on(const Plan& left, const Plan& subquery) {
  if (is_one_row(*subquery)) return left;
  if (!subquery->as<Project>() && !subquery->as<Filter>() && !subquery->as<Unnest>())
    return nullptr;
  const Plan input = run_on(left, subquery->inputs[0]);
  return input ? carrying(*subquery, input, left->output) : nullptr;
}

/// A plan that has rows exactly when `plan` has.
Plan for_existence(const Plan& plan) {
  const auto* aggregate = plan->as<Aggregate>();
  const bool is_needless = plan->as<Project>() != nullptr || plan->as<Window>() != nullptr ||
                           keeps_first_row(*plan) ||
                           (aggregate != nullptr && !aggregate->keys.empty());
  return is_needless ? for_existence(plan->inputs[0]) : plan;
}

/// Puts a limit into the sort that decides which rows it keeps.
Plan limited(const Plan& plan, const RowWindow& window) {
  PlanNode node = *plan;
  if (auto* sort = std::get_if<Sort>(&node.step)) {
    sort->window = sort->window.then(window);
  } else if (node.as<Project>() != nullptr) {
    node.inputs[0] = limited(node.inputs[0], window);
  } else {
    return make_limit(plan, window);
  }
  return make_plan(std::move(node));
}

Plan with_limits_in_sorts(const Plan& plan) {
  return rewrite_nodes(plan, [](PlanNode node) {
    if (node.as<Limit>() == nullptr) return make_plan(std::move(node));
    return with_output(limited(node.inputs[0], *node.window()), node.output);
  });
}

bool leads_to_lateral(const PlanNode& node) {
  const auto* join = node.as<Join>();
  return join != nullptr && !keeps_unmatched(join->kind, 1) && emits_columns(join->kind, 0) &&
         (join->is_lateral || leads_to_lateral(*node.inputs[0]));
}

/// Filters the outer rows before they ask for subqueries. They may be used a second time, where the
/// filters above could no longer reach them.
Plan filter_early(const Plan& plan, const Exprs& conjuncts) {
  if (conjuncts.empty() || !leads_to_lateral(*plan)) return filtered(plan, conjuncts);
  PlanNode node = *plan;
  const Join& join = *node.as<Join>();
  Columns added = node.inputs[1]->output;
  if (join.mark) added.push_back(*join.mark);
  Exprs below;
  Exprs above;
  for (const ExprPtr& conjunct : conjuncts) {
    const bool is_guarded =
        can_fail(*conjunct) && (!above.empty() || !keeps_every_row(join.kind, 0));
    const bool stays = is_guarded || is_volatile(*conjunct) || reads_any(*conjunct, added);
    (stays ? above : below).push_back(conjunct);
  }
  node.inputs[0] = filter_early(node.inputs[0], below);
  return filtered(make_plan(std::move(node)), above);
}

/// Removes one lateral join, whose inputs have none.
class LateralJoin {
 public:
  LateralJoin(const PlanNode& node, RuleContext& context)
      : left_(node.inputs[0]),
        right_(with_limits_in_sorts(node.inputs[1])),
        join_(*node.as<Join>()),
        output_(node.output),
        context_(context) {
    join_.is_lateral = false;
  }

  Plan removed() {
    if (join_.kind == JoinKind::Inner) {
      if (const Plan direct = run_on(left_, right_)) return finish(direct, join_.condition);
    }
    if (starts_from_one_row(*right_) &&
        (keeps_every_row(join_.kind, 0) || join_.kind == JoinKind::Inner)) {
      const Attached row = attach(right_);
      return finish(row.plan, all_of({row.exists, join_.condition}));
    }
    if (std::optional<Lifted> lifted = lift_correlation(right_, left_, context_)) {
      return join_lifted(std::move(*lifted));
    }
    const Expanded expanded = expand_over_domain(right_, left_, context_);
    join_.condition = all_of({expanded.condition, join_.condition});
    return with_output(make_join(expanded.left, expanded.plan, join_), output_);
  }

 private:
  /// The left rows, each with the columns of its one right row. That counts only where `exists` is
  /// null or true.
  struct Attached {
    Plan plan;
    ExprPtr exists;
  };

  Attached attach(const Plan& subquery) {
    if (is_one_row(*subquery)) return {.plan = left_};
    if (is_total_aggregate(*subquery)) return {.plan = attach_aggregate(subquery)};
    Attached row = attach(subquery->inputs[0]);
    if (const auto* filter = subquery->as<Filter>()) {
      const Widened passed =
          with_column(row.plan, "#exists", guarded(row.exists, filter->predicate, context_.exprs),
                      context_.ids);
      return {passed.plan, passed.column.reference()};
    }
    if (subquery->as<Project>() == nullptr) return row;
    PlanNode node = *subquery;
    for (ExprPtr* expr : node.exprs()) *expr = guarded(row.exists, *expr, context_.exprs);
    Columns carried = left_->output;
    if (row.exists) {
      carried = concatenated(carried, columns_among(row.plan->output, columns_of(*row.exists)));
    }
    return {carrying(std::move(node), row.plan, carried), row.exists};
  }

  Plan attach_aggregate(const Plan& subquery) {
    Aggregate aggregate = *subquery->as<Aggregate>();
    const Substitutes restored = restore_empty_results(aggregate, context_);
    const Plan renamed = make_aggregate(subquery->inputs[0], aggregate);
    const Columns output = concatenated(left_->output, subquery->output);
    if (const std::optional<Lifted> lifted = lift_correlation(renamed, left_, context_)) {
      const Join join{
          .kind = JoinKind::Left, .condition = all_of(lifted->predicates), .hints = join_.hints};
      return select(make_join(left_, lifted->plan, join), output, restored);
    }
    // With a constant key it has no row for no input, which saves a second use of the domain.
    const ExprPtr constant = make_constant(Value::boolean(true));
    if (binding::overlaps(outer_columns(subquery), left_->output))
      aggregate.keys = {{context_.ids.make("#all", constant->type), constant}};
    const Expanded expanded =
        expand_over_domain(make_aggregate(subquery->inputs[0], aggregate), left_, context_);
    const Join join{.kind = JoinKind::Left, .condition = expanded.condition, .hints = join_.hints};
    return select(make_join(expanded.left, expanded.plan, join), output, restored);
  }

  /// The join's result, from pairs of rows that match where `matches` is null or true.
  Plan finish(const Plan& pairs, const ExprPtr& matches) const {
    if (join_.kind == JoinKind::Inner) {
      return select(matches ? make_filter(pairs, matches) : pairs, output_);
    }
    Substitutes computed;
    for (const PlanColumn& column : right_->output) {
      computed[column.id] = guarded(matches, column.reference(), context_.exprs);
    }
    if (join_.mark) {
      const ExprPtr test = join_.test ? join_.test : make_constant(Value::boolean(true));
      const ExprPtr no = make_constant(Value::boolean(false));
      computed[join_.mark->id] = matches ? make_case({matches, test, no}, context_.exprs) : test;
    }
    return select(pairs, output_, computed);
  }

  Plan join_lifted(Lifted right) {
    right.predicates.push_back(substituted(join_.condition, right.values));
    join_.condition = all_of(right.predicates);
    join_.test = substituted(join_.test, right.values);
    const bool pads = join_.kind == JoinKind::Left || join_.kind == JoinKind::Single;
    if (pads && !right.values.empty()) {
      // NULL only where the join finds no match.
      const Widened matched =
          with_column(right.plan, "#matched", make_constant(Value::boolean(true)), context_.ids);
      right.plan = matched.plan;
      for (auto& [id, value] : right.values) {
        value = guarded(matched.column.reference(), value, context_.exprs);
      }
    }
    const Plan joined = make_join(left_, right.plan, join_);
    if (right.values.empty() || join_.mark) return with_output(joined, output_);
    return select(joined, output_, right.values);
  }

  Plan left_;
  Plan right_;
  Join join_;
  Columns output_;
  RuleContext& context_;
};

}  // namespace
}  // namespace decorrelation

Plan decorrelate(const Plan& plan, RuleContext& context) {
  const Plan narrowed = rewrite_nodes(plan, [](PlanNode node) {
    const auto* filter = node.as<Filter>();
    if (filter == nullptr || !decorrelation::leads_to_lateral(*node.inputs[0])) {
      return make_plan(std::move(node));
    }
    return with_output(decorrelation::filter_early(node.inputs[0], conjuncts_of(filter->predicate)),
                       node.output);
  });
  return rewrite_nodes(narrowed, [&](PlanNode node) {
    const auto* join = node.as<Join>();
    if (join == nullptr) return make_plan(std::move(node));
    if (join->kind == JoinKind::Mark && !join->test && !join->condition) {
      node.inputs[1] = decorrelation::for_existence(node.inputs[1]);
      if (decorrelation::outer_columns(node.inputs[1]).empty()) {
        node.inputs[1] = with_output(make_limit(node.inputs[1], {.limit = 1}), {});
      }
    }
    if (!join->is_lateral) return make_plan(std::move(node));
    return decorrelation::LateralJoin(node, context).removed();
  });
}

}  // namespace riffle
