// Moves a subquery's correlated predicates and projections to its top, where a join can take them.

#include <algorithm>
#include <utility>

#include "expr/build.h"
#include "plan/predicates.h"
#include "plan/rules/decorrelate/correlation.h"

namespace riffle::decorrelation {
namespace {

uint64_t rows_scanned(const Plan& plan) {
  if (const auto* scan = plan->as<Scan>()) return scan->table->rows();
  uint64_t rows = 0;
  for (const Plan& input : plan->inputs) rows += rows_scanned(input);
  return rows;
}

bool drops_rows(const Plan& plan) {
  return plan->as<Filter>() != nullptr || (plan->window() && !plan->window()->keeps_all()) ||
         std::ranges::any_of(plan->inputs, drops_rows);
}

/// A part of `plan` that is cheaper to run, and has at least the same values of `columns`: the
/// table that they come from, with those filters that need no other.
Plan superset_of(const Plan& plan, const Columns& columns) {
  const auto provides = [&](const Plan& input) {
    return std::ranges::all_of(
        columns, [&](auto& column) { return position_of(column.id, input->output).has_value(); });
  };
  if (const auto* filter = plan->as<Filter>()) {
    const Plan source = superset_of(plan->inputs[0], columns);
    Exprs kept = conjuncts_of(filter->predicate);
    std::erase_if(kept, [&](const ExprPtr& one) {
      return !reads_only(*one, source->output) || can_fail(*one) || is_volatile(*one);
    });
    return filtered(source, kept);
  }
  const auto* join = plan->as<Join>();
  if (join == nullptr || join->kind == JoinKind::Right || join->kind == JoinKind::Full) return plan;
  if (provides(plan->inputs[0])) {
    Plan source = superset_of(plan->inputs[0], columns);
    // A filter above may select by the mark.
    const bool has_all = source->output.size() == plan->inputs[0]->output.size();
    return join->kind == JoinKind::Mark && has_all ? plan : source;
  }
  const bool is_on_right = join->kind == JoinKind::Inner && provides(plan->inputs[1]);
  return is_on_right ? superset_of(plan->inputs[1], columns) : plan;
}

/// A lifted predicate of the form `inner = outer`.
struct Equality {
  ExprPtr* predicate = nullptr;
  ExprPtr inner;
  ExprPtr outer;
};

/// Nothing unless the predicates keep or drop whole groups of rows with equal inner sides.
std::optional<std::vector<Equality>> equalities_of(Lifted& lifted) {
  const Columns& inner = lifted.plan->output;
  std::vector<Equality> found;
  for (ExprPtr& predicate : lifted.predicates) {
    if (is_volatile(*predicate)) return std::nullopt;
    if (!reads_any(*predicate, inner)) continue;
    if (!is_call(*predicate, "=")) return std::nullopt;
    Equality equality{&predicate, predicate->args[0], predicate->args[1]};
    if (reads_any(*equality.outer, inner)) std::swap(equality.inner, equality.outer);
    if (reads_any(*equality.outer, inner) || !reads_only(*equality.inner, inner)) {
      return std::nullopt;
    }
    found.push_back(std::move(equality));
  }
  return found;
}

class Lifter {
 public:
  Lifter(const Plan& subquery, const Plan& left, RuleContext& context)
      : subquery_(subquery), left_(left), context_(context) {}

  std::optional<Lifted> lift(const Plan& plan) {
    if (outer_columns(plan).empty()) return Lifted{.plan = plan};
    if (plan->as<UnionAll>() != nullptr) return std::nullopt;
    std::optional<Lifted> input = lift(plan->inputs[0]);
    if (!input) return std::nullopt;
    PlanNode node = *plan;
    substitute(node, input->values);
    if (const auto* filter = node.as<Filter>()) return lift_filter(filter->predicate, *input);
    if (node.as<Project>() != nullptr) return lift_project(node, *input);
    if (node.as<Join>() != nullptr) return lift_join(std::move(node), *input);
    // Without keys, an aggregate has a row even for the outer rows that match nothing.
    const auto* aggregate = node.as<Aggregate>();
    if (aggregate != nullptr && aggregate->keys.empty() && !input->predicates.empty() &&
        plan != subquery_) {
      return std::nullopt;
    }
    return lift_by_keys(std::move(node), *input);
  }

 private:
  /// An expression that can fail must not see the rows that lifted predicates would have dropped.
  static bool must_rise(const Expr& expr, const Lifted& input) {
    return !reads_only(expr, input.plan->output) || (!input.predicates.empty() && can_fail(expr));
  }

  static Lifted lift_filter(const ExprPtr& predicate, Lifted input) {
    Exprs staying;
    for (const ExprPtr& conjunct : conjuncts_of(predicate)) {
      (must_rise(*conjunct, input) ? input.predicates : staying).push_back(conjunct);
    }
    input.plan = filtered(input.plan, staying);
    return input;
  }

  std::optional<Lifted> lift_project(const PlanNode& node, const Lifted& input) {
    Lifted result{.predicates = input.predicates};
    Exprs exprs;
    Columns output;
    for (size_t i = 0; i < node.output.size(); ++i) {
      const ExprPtr& expr = node.as<Project>()->exprs[i];
      if (!must_rise(*expr, input)) {
        exprs.push_back(expr);
        output.push_back(node.output[i]);
      } else if (is_volatile(*expr)) {
        return std::nullopt;
      } else {
        result.values[node.output[i].id] = expr;
      }
    }
    // What the lifted expressions read gets new ids, since the input may be used twice.
    Substitutes renamed;
    const auto expose = [&](ExprPtr& lifted) {
      for (const ColumnId id : columns_of(*lifted)) {
        const std::optional<size_t> at = position_of(id, input.plan->output);
        if (!at || renamed.contains(id)) continue;
        const PlanColumn& column = input.plan->output[*at];
        exprs.push_back(column.reference());
        output.push_back(context_.ids.make(column.name, column.type));
        renamed[id] = output.back().reference();
      }
      lifted = substituted(lifted, renamed);
    };
    for (ExprPtr& predicate : result.predicates) expose(predicate);
    for (auto& [id, value] : result.values) expose(value);
    result.plan = make_project(input.plan, std::move(exprs), std::move(output));
    return result;
  }

  std::optional<Lifted> lift_join(PlanNode node, Lifted left) {
    using enum JoinKind;
    Join join = *node.as<Join>();
    if (join.kind == Inner) {
      std::optional<Lifted> right = lift(node.inputs[1]);
      if (!right) return std::nullopt;
      left.plan = make_join(left.plan, right->plan, {.hints = join.hints});
      left.predicates.insert(left.predicates.end(), right->predicates.begin(),
                             right->predicates.end());
      left.values.merge(right->values);
      if (!join.condition) return left;
      const ExprPtr condition = substituted(join.condition, left.values);
      return lift_filter(condition, std::move(left));
    }
    // A Single join could find two matches for a row that no one asked for.
    const bool decides_by_left_row = join.kind == Left || join.kind == Mark || join.kind == Semi ||
                                     join.kind == Anti || join.nearest ||
                                     (join.kind == Single && left.predicates.empty());
    if (!decides_by_left_row || !outer_columns(node.inputs[1]).empty()) return std::nullopt;
    const Columns both = concatenated(left.plan->output, node.inputs[1]->output);
    for (const ExprPtr* expr : node.exprs()) {
      if (!reads_only(**expr, both) || (!left.predicates.empty() && can_fail(**expr))) {
        return std::nullopt;
      }
    }
    left.plan = make_join(left.plan, node.inputs[1], std::move(join));
    return left;
  }

  /// A step that looks at many rows at once can run once, on groups of equal inner sides.
  std::optional<Lifted> lift_by_keys(PlanNode node, Lifted input) {
    for (const ExprPtr* expr : node.exprs()) {
      if (must_rise(**expr, input)) return std::nullopt;
    }
    if (const auto* unnest = node.as<Unnest>()) {
      input.plan = make_unnest(input.plan, *unnest);
      return input;
    }
    if (node.as<Sort>() != nullptr && node.window()->keeps_all()) {
      input.plan = make_sort(input.plan, node.as<Sort>()->keys);
      return input;
    }
    const std::optional<std::vector<Equality>> equalities = equalities_of(input);
    if (!equalities) return std::nullopt;
    auto* aggregate = std::get_if<Aggregate>(&node.step);

    const Plan rows = only_asked_for(input.plan, *equalities);
    Exprs partition;
    for (const Equality& equality : *equalities) partition.push_back(equality.inner);
    if (aggregate != nullptr) return grouped(std::move(*aggregate), rows, *equalities, input);
    if (auto* window = std::get_if<Window>(&node.step)) {
      window->partition.insert(window->partition.end(), partition.begin(), partition.end());
      input.plan = make_window(rows, std::move(*window));
    } else {
      input.plan = limit_each(node, rows, std::move(partition), context_);
    }
    return input;
  }

  Lifted grouped(Aggregate aggregate, const Plan& rows, const std::vector<Equality>& equalities,
                 const Lifted& input) {
    for (const Equality& equality : equalities) {
      const PlanColumn key = context_.ids.make(to_sql(*equality.inner), equality.inner->type);
      aggregate.keys.push_back({key, equality.inner});
      *equality.predicate =
          make_comparison(Comparison::Equal, equality.outer, key.reference(), context_.exprs);
    }
    return {.plan = make_aggregate(rows, std::move(aggregate)), .predicates = input.predicates};
  }

  /// Drops the groups that no outer row asks for, if finding them costs less than reading `rows`.
  Plan only_asked_for(const Plan& rows, std::vector<Equality> equalities) {
    std::erase_if(equalities, [&](const Equality& equality) {
      return !reads_only(*equality.outer, left_->output) || can_fail(*equality.outer);
    });
    std::vector<ColumnId> read;
    for (const Equality& equality : equalities) {
      for (const ColumnId id : columns_of(*equality.outer)) read.push_back(id);
    }
    if (read.empty()) return rows;
    const Plan source = superset_of(left_, columns_among(left_->output, read));
    if (!drops_rows(source) || rows_scanned(source) > rows_scanned(rows) ||
        !outer_columns(source).empty() || !is_repeatable(source)) {
      return rows;
    }
    Exprs values;
    Columns asked;
    Exprs matches;
    for (const Equality& equality : equalities) {
      values.push_back(equality.outer);
      asked.push_back(context_.ids.make(to_sql(*equality.outer), equality.outer->type));
      matches.push_back(make_comparison(Comparison::Equal, equality.inner, asked.back().reference(),
                                        context_.exprs));
    }
    return make_join(rows, make_project(source, std::move(values), std::move(asked)),
                     {.kind = JoinKind::Semi, .condition = make_and(matches)});
  }

  const Plan& subquery_;
  const Plan& left_;
  RuleContext& context_;
};

}  // namespace

std::optional<Lifted> lift_correlation(const Plan& subquery, const Plan& left,
                                       RuleContext& context) {
  return Lifter(subquery, left, context).lift(subquery);
}

}  // namespace riffle::decorrelation
