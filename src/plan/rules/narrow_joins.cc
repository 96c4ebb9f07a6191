#include <algorithm>
#include <utility>

#include "expr/build.h"
#include "plan/descent.h"
#include "plan/joins.h"
#include "plan/predicates.h"
#include "plan/properties.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

bool has_a_row(const PlanNode& node) {
  if (node.as<Project>() != nullptr) return has_a_row(*node.inputs[0]);
  if (const auto* scan = node.as<Scan>()) return scan->filters.empty() && scan->table->rows() > 0;
  const auto* aggregate = node.as<Aggregate>();
  return aggregate != nullptr && aggregate->keys.empty();
}

JoinKind narrowest_kind(const PlanNode& node, const JoinSides& sides, const Exprs& tests) {
  using enum JoinKind;
  const Join& join = *node.as<Join>();
  const JoinKind kind = join.kind == Single && matches_at_most_once(node, 1) ? Left : join.kind;
  if (kind != Left && kind != Right && kind != Full && kind != LeftAsof) return kind;
  const auto needs_padding = [&](size_t side) {
    const auto rejects = [&](const ExprPtr& test) { return rejects_nulls(*test, sides[side]); };
    const bool all_match =
        !join.condition && join.keys.empty() && !join.nearest && has_a_row(*node.inputs[side]);
    return pads_with_nulls(kind, side) && !all_match && std::ranges::none_of(tests, rejects);
  };
  if (kind == LeftAsof) return needs_padding(1) ? LeftAsof : Asof;
  if (needs_padding(0)) return needs_padding(1) ? Full : Right;
  return needs_padding(1) ? Left : Inner;
}

/// Adds what `test` asks of `columns` alone.
void add_tests_of(const ColumnSet& columns, const ExprPtr& test, Exprs& tests) {
  if (reads_only(*test, columns)) return add_conjunct(tests, test);
  ColumnSet seen;
  rewrite(test, [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind == ExprKind::Column && columns.contains(part->column) &&
        seen.insert(part->column).second && rejects_nulls(*test, {part->column})) {
      add_conjunct(tests, make_not(make_is_null(part)));
    }
    return nullptr;
  });
}

/// A row of `plan` that fails one of `tests` makes no difference to the result.
Plan narrow(const Plan& plan, Exprs tests) {
  PlanNode node = *plan;
  if (auto* join = std::get_if<Join>(&node.step)) {
    const JoinSides sides(node);
    join->kind = narrowest_kind(node, sides, tests);
    for (size_t side = 0; side < 2; ++side) {
      Exprs below;
      if (!pads_with_nulls(join->kind, side) && emits_columns(join->kind, side)) {
        const ColumnSet columns = separable_columns(node, side);
        for (const ExprPtr& test : tests) add_tests_of(columns, test, below);
      }
      if (!keeps_unmatched(join->kind, side)) {
        for (const ExprPtr& test : conditions_of(*join)) add_tests_of(sides[side], test, below);
      }
      node.inputs[side] = narrow(node.inputs[side], std::move(below));
    }
    return make_plan(std::move(node));
  }
  if (const auto* filter = node.as<Filter>()) {
    for (const ExprPtr& test : conjuncts_of(filter->predicate)) tests.push_back(test);
  }
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Descent descent(node, i);
    Exprs below;
    for (const ExprPtr& test : tests) {
      if (ExprPtr form = descent.below(test)) below.push_back(std::move(form));
    }
    node.inputs[i] = narrow(node.inputs[i], std::move(below));
  }
  return make_plan(std::move(node));
}

}  // namespace

Plan narrow_joins(const Plan& plan, RuleContext& /*context*/) { return narrow(plan, {}); }

}  // namespace riffle
