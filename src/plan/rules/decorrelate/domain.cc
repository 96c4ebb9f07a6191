// The general method of Neumann and Kemper, "Unnesting Arbitrary Queries" (2015). The domain is the
// distinct values of the outer columns. It is joined to the subquery where the correlation starts,
// and each step above is made to keep the rows of different values apart.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "expr/build.h"
#include "plan/rules/decorrelate/correlation.h"

namespace riffle::decorrelation {
namespace {

/// A plan, and those of its columns that hold the domain's.
struct Tagged {
  Plan plan;
  Columns tags;
};

class Domain {
 public:
  Domain(Plan origin, Columns outer, RuleContext& context)
      : origin_(std::move(origin)), outer_(std::move(outer)), context_(context) {}

  /// The rows of `plan` for each row of the domain.
  Tagged expand(const Plan& plan) {
    if (!is_correlated(plan)) {
      Tagged domain = rows();
      if (!is_one_row(*plan)) domain.plan = make_join(plan, domain.plan, {});
      return domain;
    }
    PlanNode node = *plan;
    if (const auto* join = node.as<Join>()) {
      return join->nearest ? expand_asof_join(std::move(node)) : expand_join(std::move(node));
    }
    if (node.as<UnionAll>() != nullptr) return expand_union(std::move(node));

    const auto [input, tags] = expand(node.inputs[0]);
    substitute(node, standing_for_outer(tags));
    if (const auto* aggregate = node.as<Aggregate>()) return grouped(*aggregate, {input, tags});
    if (node.window()) return {limit_each(node, input, references(tags), context_), tags};
    if (auto* window = std::get_if<Window>(&node.step)) {
      for (const PlanColumn& tag : tags) window->partition.push_back(tag.reference());
    }
    return {carrying(std::move(node), input, tags), tags};
  }

  ExprPtr same_values(const Columns& a, const Columns& b) const {
    Exprs same;
    same.reserve(a.size());
    for (size_t i = 0; i < a.size(); ++i) {
      same.push_back(
          make_not(make_is_distinct(a[i].reference(), b[i].reference(), context_.exprs)));
    }
    return all_of(std::move(same));
  }

 private:
  bool is_correlated(const Plan& plan) const {
    return binding::overlaps(outer_columns(plan), outer_);
  }

  Columns new_tags() {
    Columns tags;
    tags.reserve(outer_.size());
    for (const PlanColumn& column : outer_) {
      tags.push_back(context_.ids.make(column.name, column.type));
    }
    return tags;
  }

  Substitutes standing_for_outer(const Columns& tags) const {
    Substitutes substitutes;
    for (size_t i = 0; i < tags.size(); ++i) substitutes[outer_[i].id] = tags[i].reference();
    return substitutes;
  }

  Tagged group_by_tags(Aggregate aggregate, const Tagged& input) {
    Columns tags = new_tags();
    for (size_t i = 0; i < tags.size(); ++i) {
      aggregate.keys.push_back({tags[i], input.tags[i].reference()});
    }
    return {make_aggregate(input.plan, std::move(aggregate)), std::move(tags)};
  }

  Tagged rows() { return group_by_tags({}, {origin_, outer_}); }

  Tagged grouped(Aggregate aggregate, const Tagged& input) {
    if (!aggregate.keys.empty()) return group_by_tags(std::move(aggregate), input);
    // Without keys it has a row even for the values that have no input.
    const auto [domain, tags] = rows();
    Columns output = tags;
    for (const auto& call : aggregate.calls) output.push_back(call.column);
    const Substitutes restored = restore_empty_results(aggregate, context_);
    const Tagged groups = group_by_tags(std::move(aggregate), input);
    const Plan joined = make_join(
        domain, groups.plan, {.kind = JoinKind::Left, .condition = same_values(tags, groups.tags)});
    return {select(joined, std::move(output), restored), tags};
  }

  Tagged expand_union(PlanNode node) {
    std::vector<Exprs>& exprs = std::get<UnionAll>(node.step).exprs;
    for (size_t i = 0; i < exprs.size(); ++i) {
      const auto [input, tags] = expand(node.inputs[i]);
      const Substitutes substitutes = standing_for_outer(tags);
      for (ExprPtr& expr : exprs[i]) expr = substituted(expr, substitutes);
      for (const PlanColumn& tag : tags) exprs[i].push_back(tag.reference());
      node.inputs[i] = input;
    }
    Columns tags = new_tags();
    node.output = concatenated(std::move(node.output), tags);
    return {make_plan(std::move(node)), std::move(tags)};
  }

  Tagged expand_join(PlanNode node) {
    using enum JoinKind;
    Join& join = std::get<Join>(node.step);
    const bool follows_right = join.kind == Right || join.kind == RightSemi ||
                               join.kind == RightAnti ||
                               (join.kind == Inner && !is_correlated(node.inputs[0]));
    // Every row of the result has a row of the leading side, so that side's tags are the result's.
    Plan& leading = node.inputs[follows_right ? 1 : 0];
    Plan& other = node.inputs[follows_right ? 0 : 1];
    const auto [expanded, tags] = expand(leading);
    leading = expanded;
    substitute(node, standing_for_outer(tags));
    const Columns output = std::exchange(node.output, concatenated(node.output, tags));
    if (join.kind != Full && !is_correlated(other)) return {make_plan(std::move(node)), tags};

    const Tagged second = expand(other);
    other = second.plan;
    join.condition = all_of({same_values(tags, second.tags), join.condition});
    if (join.kind != Full) return {make_plan(std::move(node)), tags};

    node.output = concatenated(std::move(node.output), second.tags);
    const Columns either = new_tags();
    Substitutes computed;
    for (size_t i = 0; i < either.size(); ++i) {
      computed[either[i].id] =
          make_coalesce({tags[i].reference(), second.tags[i].reference()}, context_.exprs);
    }
    return {select(make_plan(std::move(node)), concatenated(output, either), computed), either};
  }

  /// It takes no condition, so each side gets tags of its own, and they become keys.
  Tagged expand_asof_join(PlanNode node) {
    const Tagged left = expand(node.inputs[0]);
    const Tagged right = expand(node.inputs[1]);
    Join& join = std::get<Join>(node.step);
    const auto restate = [&](auto& pair) {
      pair.left = substituted(pair.left, standing_for_outer(left.tags));
      pair.right = substituted(pair.right, standing_for_outer(right.tags));
    };
    std::ranges::for_each(join.keys, restate);
    restate(*join.nearest);
    for (size_t i = 0; i < outer_.size(); ++i) {
      join.keys.push_back({.left = left.tags[i].reference(),
                           .right = right.tags[i].reference(),
                           .nulls_match = true});
    }
    node.inputs = {left.plan, right.plan};
    node.output = concatenated(std::move(node.output), left.tags);
    return {make_plan(std::move(node)), left.tags};
  }

  Plan origin_;
  Columns outer_;
  RuleContext& context_;
};

/// Whether `node` has each row of its first input, with `columns` as they are there.
bool hands_on(const PlanNode& node, std::span<const PlanColumn> columns) {
  const auto* join = node.as<Join>();
  const bool keeps_rows =
      node.as<Project>() != nullptr || node.as<Window>() != nullptr ||
      (join != nullptr && (join->kind == JoinKind::Left || join->kind == JoinKind::Single ||
                           join->kind == JoinKind::Mark));
  return keeps_rows && std::ranges::all_of(columns, [&](const PlanColumn& column) {
           return position_of(column.id, node.inputs[0]->output).has_value();
         });
}

/// The lowest step of `left` that has just the same values of `columns`.
Plan origin_of(Plan left, std::span<const PlanColumn> columns) {
  while (hands_on(*left, columns)) left = Plan(left->inputs[0]);
  return left;
}

}  // namespace

Expanded expand_over_domain(const Plan& subquery, Plan left, RuleContext& context) {
  const Columns outer = columns_among(left->output, outer_columns(subquery));
  if (outer.empty()) return {.left = left, .plan = subquery};
  if (!is_repeatable(origin_of(left, outer))) {
    if (!outer_columns(left).empty()) {
      throw user_error(
          "a subquery that reads \"{}\" in this way is not supported within another correlated "
          "subquery, where the outer rows can differ from run to run; write it as a join",
          outer[0].name);
    }
    left = binding::materialized(left, context.run(left), context.ids);
  }
  Domain domain(origin_of(left, outer), outer, context);
  const Tagged expanded = domain.expand(subquery);
  return {
      .left = left, .plan = expanded.plan, .condition = domain.same_values(outer, expanded.tags)};
}

}  // namespace riffle::decorrelation
