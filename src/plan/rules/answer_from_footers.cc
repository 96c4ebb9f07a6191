#include <utility>

#include "columns/builder.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"
#include "storage/memory_file.h"

namespace riffle {
namespace {

/// The stored column that `expr`, which is over the output of `scan`, merely names.
std::optional<TableColumn> stored_column(const Expr& expr, const Scan& scan) {
  for (const StoredColumn& stored : scan.columns) {
    if (expr.kind == ExprKind::Column && stored.column.id == expr.column && !stored.is_address()) {
      return scan.table->column(stored.path);
    }
  }
  return std::nullopt;
}

std::optional<Value> count_of(const TableColumn& column, const Snapshot& table) {
  uint64_t count = table.rows();
  for (const RowGroup& group : table.groups()) {
    const std::optional<uint64_t> nulls = column[group.file]->null_count(group.index);
    if (!nulls) return std::nullopt;
    count -= *nulls;
  }
  return Value::integer(TypeId::Int64, count);
}

std::optional<Value> extreme_of(const TableColumn& column, const Snapshot& table, bool is_min) {
  Value best(column[0]->type());
  for (const RowGroup& group : table.groups()) {
    const FileColumn& stored = *column[group.file];
    if (stored.null_count(group.index) == group.rows) continue;
    if (!stored.has_exact_bounds(group.index)) return std::nullopt;
    const Bounds bounds = stored.bounds(group.index);
    const Value& end = is_min ? *bounds.min : *bounds.max;
    if (best.is_null() || (compare(end, best) < 0) == is_min) best = end;
  }
  return best;
}

std::optional<Value> answer(const AggregateCall& call, const Scan& scan) {
  const std::string& name = call.function->name;
  const bool is_count = name == "count" && !call.is_distinct;
  if (call.filter || !(is_count || name == "min" || name == "max")) return std::nullopt;
  if (call.args.empty()) return Value::integer(TypeId::Int64, scan.table->rows());
  const std::optional<TableColumn> column = stored_column(*call.args[0], scan);
  if (!column) return std::nullopt;
  return is_count ? count_of(*column, *scan.table)
                  : extreme_of(*column, *scan.table, name == "min");
}

/// A scan of the one row that `node` gives, or null if the footers cannot tell.
Plan answered(const PlanNode& node) {
  const auto* aggregate = node.as<Aggregate>();
  if (aggregate == nullptr || !aggregate->keys.empty()) return nullptr;
  const auto* scan = node.inputs[0]->as<Scan>();
  if (scan == nullptr || !scan->filters.empty() || !scan->keys().empty()) return nullptr;

  Schema schema;
  Batch row{.rows = 1};
  Scan answers;
  for (const auto& [column, call] : aggregate->calls) {
    const std::optional<Value> value = answer(call, *scan);
    if (!value) return nullptr;
    schema.push_back({.name = std::to_string(column.id), .type = column.type});
    row.columns.push_back(column_of(column.type, {&*value, 1}));
    answers.columns.push_back({.column = column, .path = {schema.back().name}});
  }
  const std::string name = "the footers of " + scan->table->name();
  answers.table = std::make_shared<const Snapshot>(
      name, std::vector{memory_file(name, std::move(schema), {row})});
  return make_plan({.step = std::move(answers), .output = node.output});
}

}  // namespace

Plan answer_from_footers(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_nodes(plan, [](PlanNode node) {
    const Plan scan = answered(node);
    return scan ? scan : make_plan(std::move(node));
  });
}

}  // namespace riffle
