#pragma once

#include <vector>

#include "plan/plan.h"

namespace riffle {

/// The columns that travel through an Exchange: its output, and then any other keys of its order.
struct ExchangeLayout {
  explicit ExchangeLayout(const PlanNode& exchange);

  /// Over the sender's input.
  Exprs exprs;
  std::vector<Type> types;
  Ordering ordering;
};

/// Whether a sender's rows must arrive in the order in which it made them.
inline bool keeps_order(const Exchange& exchange) {
  return !exchange.order.empty() || exchange.is_in_turn;
}

}  // namespace riffle
