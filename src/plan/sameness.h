#pragma once

// Whether the parts of plans compute the same, and do so on every run.

#include <algorithm>

#include "plan/plan.h"

namespace riffle {

/// Either may be null.
inline bool is_same_expr(const ExprPtr& a, const ExprPtr& b) {
  return a && b ? equivalent(*a, *b) : a == b;
}

inline bool is_same_key(const OrderKey& a, const OrderKey& b) {
  return a.direction == b.direction && is_same_expr(a.expr, b.expr);
}

/// In the node's own step.
inline bool has_volatile_expr(PlanNode node) {
  return std::ranges::any_of(node.exprs(), [](const ExprPtr* expr) { return is_volatile(**expr); });
}

}  // namespace riffle
