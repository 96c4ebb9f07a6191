#include <algorithm>
#include <utility>

#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// Adds a fetch above `top`, which has a limit, of the stored columns that nothing up to it reads.
Plan defer_columns(const Plan& top, uint64_t limit, RuleContext& context) {
  if (!has_rows_of_one_scan(*top)) return top;
  ColumnSet read = columns_read(*top);
  const PlanNode* node = top.get();
  while (node->as<Scan>() == nullptr) {
    node = node->inputs[0].get();
    if (node->as<Project>() != nullptr || node->as<Fetch>() != nullptr) return top;
    read.merge(columns_read(*node));
  }
  const Scan& scan = *node->as<Scan>();
  const ColumnSet emitted = ids_of(top->output);
  Fetch fetch{.table = scan.table};
  ColumnSet deferred;
  for (const StoredColumn& stored : scan.columns) {
    const ColumnId id = stored.column.id;
    if (stored.is_address() || read.contains(id) || !emitted.contains(id)) continue;
    fetch.columns.push_back(stored);
    deferred.insert(id);
  }
  if (fetch.columns.empty() || limit >= scan.table->rows()) return top;
  // Winners that do not fit in memory are fetched in rounds, each of which may read every page.
  if (top->as<Sort>() != nullptr &&
      limit > context.settings.memory_limit / 4 / row_bytes(*scan.table, fetch.columns)) {
    return top;
  }

  const auto address = [&](Scan& target, std::optional<ColumnId>) {
    return read_address(target, context.ids);
  };
  const Widened narrow = carry_from_scan(top, std::nullopt, address).value();
  fetch.address = narrow.column.id;
  std::vector<PlanColumn> carried = narrow.plan->output;
  std::erase_if(carried, [&](const PlanColumn& column) { return deferred.contains(column.id); });
  return make_plan({.step = std::move(fetch),
                    .inputs = {with_output(narrow.plan, std::move(carried))},
                    .output = top->output});
}

}  // namespace

Plan fetch_late(const Plan& plan, RuleContext& context) {
  if (!context.settings.late_materialization) return plan;
  return rewrite_nodes(plan, [&](PlanNode node) {
    const std::optional<uint64_t> limit = node.window().value_or(RowWindow()).limit;
    const Plan top = make_plan(std::move(node));
    return limit ? defer_columns(top, *limit, context) : top;
  });
}

}  // namespace riffle
