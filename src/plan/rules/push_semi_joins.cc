#include <algorithm>
#include <utility>

#include "plan/estimates.h"
#include "plan/joins.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// Moves one semi or anti join down the inner joins on its left.
class SemiPush {
 public:
  SemiPush(const Plan& semi, Estimator& estimator)
      : semi_(*semi), estimator_(estimator), joined_rows_(estimator.rows(semi->inputs[0])) {
    read_ = columns_read(semi_);
    for (const PlanColumn& column : semi_.inputs[1]->output) read_.erase(column.id);
  }

  /// `plan` with the join on the one relation that it tests. Null if that would not pay.
  Plan into(const Plan& plan) {
    if (!is_join(*plan, JoinKind::Inner)) {
      const Plan kept = make_join(plan, semi_.inputs[1], *semi_.as<Join>());
      // Otherwise the inner joins drop more rows, and had better come first.
      return estimator_.rows(kept) <= joined_rows_ ? kept : nullptr;
    }
    PlanNode node = *plan;
    for (Plan& input : node.inputs) {
      if (!std::ranges::includes(ids_of(input->output), read_)) continue;
      input = into(input);
      return input ? make_plan(std::move(node)) : nullptr;
    }
    return nullptr;
  }

 private:
  const PlanNode& semi_;
  Estimator& estimator_;
  double joined_rows_;
  ColumnSet read_;
};

bool can_move(const PlanNode& node) {
  if (!is_join(node, JoinKind::Semi) && !is_join(node, JoinKind::Anti)) return false;
  const ExprPtr& condition = node.as<Join>()->condition;
  // The inner joins may be what keeps it from failing.
  return is_join(*node.inputs[0], JoinKind::Inner) && condition && !can_fail(*condition) &&
         !is_volatile(*condition);
}

}  // namespace

Plan push_semi_joins(const Plan& plan, RuleContext& /*context*/) {
  Estimator estimator;
  return rewrite_nodes(plan, [&](PlanNode node) {
    const Plan semi = make_plan(std::move(node));
    const Plan pushed = can_move(*semi) ? SemiPush(semi, estimator).into(semi->inputs[0]) : nullptr;
    return pushed ? with_output(pushed, semi->output) : semi;
  });
}

}  // namespace riffle
