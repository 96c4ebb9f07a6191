#include <utility>

#include "plan/properties.h"
#include "plan/rules/rules.h"

namespace riffle {

Plan drop_distincts(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_nodes(plan, [](PlanNode node) {
    const auto* aggregate = node.as<Aggregate>();
    // Without keys it gives a row even for no input.
    if (aggregate == nullptr || !aggregate->calls.empty() || aggregate->keys.empty()) {
      return make_plan(std::move(node));
    }
    ColumnSet keys;
    Exprs exprs;
    std::vector<PlanColumn> columns;
    for (const auto& [column, as] : aggregate->keys) {
      if (as->kind == ExprKind::Column) keys.insert(as->column);
      exprs.push_back(as);
      columns.push_back(column);
    }
    if (!distribution_of(*node.inputs[0]).is_unique_by(keys)) return make_plan(std::move(node));
    return with_output(make_project(node.inputs[0], std::move(exprs), std::move(columns)),
                       std::move(node.output));
  });
}

}  // namespace riffle
