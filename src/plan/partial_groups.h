#pragma once

#include "plan/plan.h"

namespace riffle {

/// A cut-off or a join filter may drop only some rows of a group that loses in any case. What an
/// aggregate or a window then computes for that group is wrong, and does no harm unless it meets an
/// expression that can fail. This follows such a filter down, and says where it must stop.
class PartialGroups {
 public:
  /// For a filter whose losers may meet any expression.
  static PartialGroups forbidden() { return PartialGroups(true); }
  PartialGroups() = default;

  /// Whether rows may be dropped below `node`.
  bool allowed_in(const PlanNode& node) const;
  /// The same filter, once it has passed `node`.
  PartialGroups below(const PlanNode& node) const;

 private:
  explicit PartialGroups(bool may_fail_above) : may_fail_above_(may_fail_above) {}

  bool may_fail_above_ = false;
};

}  // namespace riffle
