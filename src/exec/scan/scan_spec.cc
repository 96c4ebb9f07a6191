#include "exec/scan/scan_spec.h"

#include <algorithm>
#include <utility>

#include "exec/layout.h"
#include "expr/build.h"
#include "expr/expr_bounds.h"

namespace riffle {
namespace {

ScanSpec::Expression analyze(const ExprPtr& expr) {
  return {.expr = expr,
          .slots = columns_of(*expr),
          .can_fail = can_fail(*expr),
          .has_bounds = has_bounds(*expr)};
}

std::vector<ScanSpec::Expression> group_filters(const Exprs& conjuncts, const Layout& layout) {
  std::vector<Exprs> by_column(layout.size());
  std::vector<ScanSpec::Expression> filters;
  for (const ExprPtr& conjunct : conjuncts) {
    ScanSpec::Expression filter = analyze(layout.resolve(conjunct));
    if (filter.can_fail || filter.slots.size() != 1) {
      filters.push_back(std::move(filter));
    } else {
      by_column[filter.slots[0]].push_back(filter.expr);
    }
  }
  for (const Exprs& group : by_column) {
    if (!group.empty()) filters.push_back(analyze(make_and(group)));
  }
  std::ranges::stable_sort(filters, {}, &ScanSpec::Expression::can_fail);
  return filters;
}

}  // namespace

ScanSpec::ScanSpec(const PlanNode& node, const RuntimeFilters& runtime, size_t batch_bytes)
    : table(*node.as<Scan>()->table) {
  const Scan& scan = *node.as<Scan>();
  Layout layout;
  for (const StoredColumn& stored : scan.columns) {
    if (stored.is_address()) address_slot = columns.size();
    columns.push_back(stored.is_address() ? TableColumn() : table.column(stored.path));
    layout.add(stored.column.id);
  }
  filters = group_filters(scan.filters, layout);
  for (const ExprPtr& predicate : runtime.joined) {
    filters.insert(filters.begin(), analyze(layout.resolve(predicate)))->is_optional = true;
  }
  for (const auto& [key, cut_off] : runtime.cuts) {
    cuts.push_back(
        {.key = analyze(layout.resolve(key.expr)), .direction = key.direction, .cut_off = cut_off});
  }
  for (const OrderKey& key : scan.keys()) {
    const Expr& expr = *keys.emplace_back(analyze(layout.resolve(key.expr))).expr;
    const bool is_stored = expr.kind == ExprKind::Column;
    ordering.push_back(
        {.column = is_stored ? expr.column : slot_count(), .direction = key.direction});
    if (!is_stored) computed.push_back(keys.size() - 1);
  }
  output = layout.positions(node.output);

  // Large enough for the pages of the common writers, since reading a whole page copies nothing.
  constexpr size_t most_rows = size_t{1} << 15;
  row_bytes = riffle::row_bytes(table, scan.columns);
  batch_rows = std::clamp<size_t>(batch_bytes / row_bytes, 1, most_rows);
}

}  // namespace riffle
