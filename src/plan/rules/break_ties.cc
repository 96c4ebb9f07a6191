#include <algorithm>
#include <utility>

#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// Whether rows that tie could be told apart in the output, as -0.0 can from 0.0.
bool ties_differ(const Sort& sort, std::span<const PlanColumn> output) {
  return std::ranges::any_of(output, [&](const PlanColumn& column) {
    const Type& type = column.type;
    if (type.is_floating() || type.is_nested() || type.id() == TypeId::Interval) return true;
    return std::ranges::none_of(sort.keys, [&](const OrderKey& key) {
      return key.expr->kind == ExprKind::Column && key.expr->column == column.id;
    });
  });
}

}  // namespace

Plan break_ties(const Plan& plan, RuleContext& context) {
  const auto address = [&](Scan& scan, std::optional<ColumnId>) {
    return read_address(scan, context.ids);
  };
  return rewrite_nodes(plan, [&](PlanNode node) {
    auto* sort = std::get_if<Sort>(&node.step);
    // A top-N gains from it in any case: its cut-off can then skip the rows that tie with it.
    if (sort != nullptr && (sort->window.limit || ties_differ(*sort, node.output))) {
      if (const auto input = carry_from_scan(node.inputs[0], std::nullopt, address)) {
        node.inputs[0] = input->plan;
        sort->keys.push_back(tie_breaker(sort->keys, input->column));
      }
    }
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
