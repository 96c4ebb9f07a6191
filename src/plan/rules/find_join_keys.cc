#include <algorithm>
#include <utility>

#include "expr/node.h"
#include "plan/joins.h"
#include "plan/known_bounds.h"
#include "plan/predicates.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// `key`, but NULL for the rows that fail one of the `earlier` conjuncts on its own side.
ExprPtr guarded(const ExprPtr& key, Exprs earlier, const ColumnSet& side,
                const ExprContext& exprs) {
  std::erase_if(earlier, [&](const ExprPtr& guard) {
    return !reads_only(*guard, side) || is_volatile(*guard);
  });
  if (earlier.empty() || !can_fail(*key)) return key;
  return make_case({make_and(earlier), key, make_typed_constant(Value(key->type))}, exprs);
}

void find_keys(PlanNode& node, const ExprContext& exprs) {
  Join& join = std::get<Join>(node.step);
  const JoinSides sides(node);
  KnownBounds bounds(node);
  Exprs rest;
  for (const ExprPtr& conjunct : conditions_of(join)) {
    std::optional<Join::Key> key = sides.as_key(*conjunct);
    if (key && !bounds.may_fail(*conjunct)) {
      join.keys.push_back(std::move(*key));
    } else {
      rest.push_back(conjunct);
    }
  }
  // A key is computed for every row, even those that the other keys guard it against. So one that
  // may fail is used only to save comparing all pairs of rows.
  for (auto at = rest.begin(); join.keys.empty() && at != rest.end(); ++at) {
    std::optional<Join::Key> key = sides.as_key(**at);
    if (!key) continue;
    // The guards stay in the condition, so it does no harm if the NULLs that they give match.
    key->left = guarded(key->left, {rest.begin(), at}, sides[0], exprs);
    key->right = guarded(key->right, {rest.begin(), at}, sides[1], exprs);
    join.keys.push_back(std::move(*key));
    rest.erase(at);
    break;
  }
  set_conditions(join, rest);
}

}  // namespace

Plan find_join_keys(const Plan& plan, RuleContext& context) {
  return rewrite_nodes(plan, [&](PlanNode node) {
    if (node.as<Join>() != nullptr) find_keys(node, context.exprs);
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
