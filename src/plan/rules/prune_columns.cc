#include <algorithm>
#include <utility>

#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

ColumnSet ids_of(std::span<const PlanColumn> columns) {
  ColumnSet ids;
  for (const PlanColumn& column : columns) ids.insert(column.id);
  return ids;
}

Plan prune(const Plan& plan, const ColumnSet& wanted) {
  std::vector<PlanColumn> output = plan->output;
  std::erase_if(output, [&](const PlanColumn& column) { return !wanted.contains(column.id); });
  PlanNode node = output.size() == plan->output.size() ? *plan : *with_output(plan, output);

  ColumnSet needed = columns_read(node);
  if (node.as<Project>() == nullptr) needed.merge(ids_of(node.output));
  const auto is_unused = [&](const StoredColumn& stored) {
    return !needed.contains(stored.column.id);
  };
  if (auto* scan = std::get_if<Scan>(&node.step)) std::erase_if(scan->columns, is_unused);
  for (Plan& input : node.inputs) input = prune(input, needed);
  return make_plan(std::move(node));
}

}  // namespace

Plan prune_columns(const Plan& plan, RuleContext& /*context*/) {
  return prune(plan, ids_of(plan->output));
}

}  // namespace riffle
