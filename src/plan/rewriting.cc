#include "plan/rewriting.h"

#include <algorithm>
#include <utility>

#include "base/names.h"

namespace riffle {

Plan rewrite_nodes(const Plan& plan, const std::function<Plan(PlanNode)>& change) {
  PlanNode node = *plan;
  for (Plan& input : node.inputs) input = rewrite_nodes(input, change);
  return change(std::move(node));
}

ColumnSet columns_read(PlanNode node) {
  ColumnSet read;
  for (const ExprPtr* expr : node.exprs()) {
    for (const ColumnId id : columns_of(**expr)) read.insert(id);
  }
  if (const auto* fetch = node.as<Fetch>()) read.insert(fetch->address);
  return read;
}

std::optional<size_t> position_of(ColumnId id, std::span<const PlanColumn> columns) {
  const auto found = std::ranges::find(columns, id, &PlanColumn::id);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

ExprPtr before_projection(const ExprPtr& expr, const PlanNode& project) {
  bool repeats_volatile = false;
  const ExprPtr result = rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind != ExprKind::Column) return nullptr;
    const size_t position = position_of(part->column, project.output).value();
    const ExprPtr& source = project.as<Project>()->exprs[position];
    repeats_volatile |= is_volatile(*source);
    return source;
  });
  return repeats_volatile ? nullptr : result;
}

Plan with_output(const Plan& plan, std::vector<PlanColumn> output) {
  PlanNode node = *plan;
  if (auto* project = std::get_if<Project>(&node.step)) {
    Exprs exprs;
    for (const PlanColumn& column : output) {
      exprs.push_back(project->exprs[position_of(column.id, node.output).value()]);
    }
    project->exprs = std::move(exprs);
  }
  node.output = std::move(output);
  return make_plan(std::move(node));
}

PlanColumn read_stored(Scan& scan, const ColumnPath& path, const Type& type, ColumnIds& ids) {
  const auto found = std::ranges::find(scan.columns, path, &StoredColumn::path);
  if (found != scan.columns.end()) return found->column;
  PlanColumn column = ids.make(path.empty() ? "#address" : join(path, "."), type);
  scan.columns.push_back({.column = column, .path = path});
  return column;
}

PlanColumn read_address(Scan& scan, ColumnIds& ids) {
  return read_stored(scan, {}, TypeId::UInt64, ids);
}

std::optional<Widened> carry_from_scan(
    const Plan& plan, std::optional<ColumnId> source,
    const std::function<PlanColumn(Scan&, std::optional<ColumnId>)>& read) {
  PlanNode node = *plan;
  auto* project = std::get_if<Project>(&node.step);
  if (project != nullptr && source) {
    const Expr& expr = *project->exprs[position_of(*source, node.output).value()];
    if (expr.kind != ExprKind::Column) return std::nullopt;
    source = expr.column;
  }
  PlanColumn column;
  if (auto* scan = std::get_if<Scan>(&node.step)) {
    column = read(*scan, source);
  } else if (std::optional<Widened> input = carry_from_scan(node.inputs[0], source, read)) {
    node.inputs[0] = input->plan;
    column = input->column;
  } else {
    return std::nullopt;
  }
  if (!position_of(column.id, node.output)) {
    node.output.push_back(column);
    if (project != nullptr) project->exprs.push_back(column.reference());
  }
  return Widened{.plan = make_plan(std::move(node)), .column = std::move(column)};
}

OrderKey tie_breaker(std::span<const OrderKey> keys, const PlanColumn& address) {
  return {.expr = address.reference(),
          .direction = {.descending = !keys.empty() && keys[0].direction.descending}};
}

}  // namespace riffle
