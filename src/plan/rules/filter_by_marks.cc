#include <algorithm>
#include <utility>

#include "expr/node.h"
#include "plan/joins.h"
#include "plan/known_bounds.h"
#include "plan/predicates.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// The value that `conjunct` asks of a mark, if that is all that it does.
std::optional<bool> value_required(const Expr& conjunct, ColumnId mark) {
  if (conjunct.kind == ExprKind::Column && conjunct.column == mark) return true;
  if (!is_call(conjunct, "NOT")) return std::nullopt;
  const std::optional<bool> negated = value_required(*conjunct.args[0], mark);
  return negated ? std::optional(!*negated) : std::nullopt;
}

/// The rows of a mark join whose mark is `value`. Null if no semi or anti join gives them.
Plan rows_marked(const PlanNode& node, bool value) {
  const Join& marking = *node.as<Join>();
  Exprs conditions = conditions_of(marking);
  if (marking.test) {
    // Where the test is NULL the mark is not false, but an anti join would keep the row.
    if (!value && KnownBounds(node).of(*marking.test).may_be_null) return nullptr;
    conditions.push_back(marking.test);
  }
  Join join{.kind = value ? JoinKind::Semi : JoinKind::Anti,
            .keys = marking.keys,
            .hints = marking.hints};
  set_conditions(join, conditions);
  Exprs exprs;
  exprs.reserve(node.output.size());
  for (const PlanColumn& column : node.output) {
    const bool is_mark = column.id == marking.mark->id;
    exprs.push_back(is_mark ? make_typed_constant(Value::boolean(value)) : column.reference());
  }
  return make_project(make_join(node.inputs[0], node.inputs[1], std::move(join)), std::move(exprs),
                      node.output);
}

}  // namespace

Plan filter_by_marks(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_nodes(plan, [](PlanNode node) {
    const auto* filter = node.as<Filter>();
    if (filter == nullptr || !is_join(*node.inputs[0], JoinKind::Mark)) {
      return make_plan(std::move(node));
    }
    const PlanNode& join = *node.inputs[0];
    Exprs conjuncts = conjuncts_of(filter->predicate);
    for (auto at = conjuncts.begin(); at != conjuncts.end(); ++at) {
      const std::optional<bool> value = value_required(**at, join.as<Join>()->mark->id);
      const Plan marked = value ? rows_marked(join, *value) : nullptr;
      if (!marked) continue;
      conjuncts.erase(at);
      return with_output(filtered(marked, conjuncts), std::move(node.output));
    }
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
