#include "plan/partial_groups.h"

#include <algorithm>

#include "plan/joins.h"
#include "plan/known_bounds.h"

namespace riffle {

bool PartialGroups::allowed_in(const PlanNode& node) const {
  const auto* aggregate = node.as<Aggregate>();
  const bool combines_rows =
      aggregate != nullptr ? !aggregate->calls.empty() : node.as<Window>() != nullptr;
  return !combines_rows || !may_fail_above_;
}

PartialGroups PartialGroups::below(const PlanNode& node) const {
  if (may_fail_above_ || is_join(node, JoinKind::Single)) return forbidden();
  PlanNode copy = node;
  KnownBounds bounds(node);
  const auto may_fail = [&](const ExprPtr* expr) { return bounds.may_fail(**expr); };
  return PartialGroups(std::ranges::any_of(copy.exprs(), may_fail));
}

}  // namespace riffle
