#include "exec/exchange_layout.h"

#include <algorithm>

namespace riffle {

ExchangeLayout::ExchangeLayout(const PlanNode& exchange) {
  for (const PlanColumn& column : exchange.output) exprs.push_back(column.reference());
  for (const OrderKey& key : exchange.as<Exchange>()->order) {
    const auto found = std::ranges::find_if(
        exprs, [&](const ExprPtr& expr) { return equivalent(*expr, *key.expr); });
    ordering.push_back({static_cast<size_t>(found - exprs.begin()), key.direction});
    if (found == exprs.end()) exprs.push_back(key.expr);
  }
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
}

}  // namespace riffle
