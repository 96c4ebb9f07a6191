#include "plan/rewriting.h"

#include <algorithm>
#include <utility>

#include "base/names.h"
#include "base/overloaded.h"
#include "expr/build.h"

namespace riffle {
namespace {

Plan selected_from(const Plan& plan, std::vector<PlanColumn> output) {
  Exprs exprs;
  exprs.reserve(output.size());
  for (const PlanColumn& column : output) exprs.push_back(column.reference());
  return make_project(plan, std::move(exprs), std::move(output));
}

}  // namespace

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

ColumnSet ids_of(std::span<const PlanColumn> columns) {
  ColumnSet ids;
  for (const PlanColumn& column : columns) ids.insert(ids.end(), column.id);
  return ids;
}

std::optional<size_t> position_of(ColumnId id, std::span<const PlanColumn> columns) {
  const auto found = std::ranges::find(columns, id, &PlanColumn::id);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

std::optional<size_t> input_with(ColumnId id, const PlanNode& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (position_of(id, node.inputs[i]->output)) return i;
  }
  return std::nullopt;
}

std::vector<PlanColumn*> columns_defined(PlanNode& node) {
  std::vector<PlanColumn*> defined;
  const auto add = [&](auto& parts) {
    for (auto& part : parts) defined.push_back(&part.column);
  };
  const auto add_output = [&] {
    for (PlanColumn& column : node.output) defined.push_back(&column);
  };
  const Overloaded by_step{[&](Scan& scan) { add(scan.columns); },
                           [&](Fetch& fetch) { add(fetch.columns); },
                           [&](Project&) { add_output(); },
                           [&](UnionAll&) { add_output(); },
                           [&](Aggregate& aggregate) {
                             add(aggregate.keys);
                             add(aggregate.calls);
                           },
                           [&](Join& join) {
                             if (join.mark) defined.push_back(&*join.mark);
                           },
                           [&](Window& window) { add(window.calls); },
                           [&](Unnest& unnest) { add(unnest.lists); },
                           [](auto&) {}};
  std::visit(by_step, node.step);
  return defined;
}

bool passes_columns(const PlanNode& node) {
  return node.as<Project>() == nullptr && node.as<UnionAll>() == nullptr &&
         node.as<Aggregate>() == nullptr;
}

ExprPtr renamed(const ExprPtr& expr, const Renames& renames) {
  if (renames.empty()) return expr;
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    const auto found = part->kind == ExprKind::Column ? renames.find(part->column) : renames.end();
    return found != renames.end() ? found->second.reference() : nullptr;
  });
}

Plan with_output(const Plan& plan, std::vector<PlanColumn> output) {
  const auto is_same = [](const PlanColumn& a, const PlanColumn& b) {
    return a.id == b.id && a.name == b.name;
  };
  if (std::ranges::equal(plan->output, output, is_same)) return plan;
  PlanNode node = *plan;
  if (auto* all = std::get_if<UnionAll>(&node.step)) {
    for (SortKey& key : all->merged) {
      const std::optional<size_t> position = position_of(plan->output[key.column].id, output);
      // It can merge only by columns that it emits.
      if (!position) return selected_from(plan, std::move(output));
      key.column = *position;
    }
  }
  std::span<Exprs> by_position;
  if (auto* project = std::get_if<Project>(&node.step)) by_position = {&project->exprs, 1};
  if (auto* all = std::get_if<UnionAll>(&node.step)) by_position = all->exprs;
  std::unordered_map<ColumnId, size_t> positions;
  for (size_t i = 0; !by_position.empty() && i < node.output.size(); ++i) {
    positions.emplace(node.output[i].id, i);
  }
  for (Exprs& exprs : by_position) {
    Exprs selected;
    selected.reserve(output.size());
    for (const PlanColumn& column : output) selected.push_back(exprs[positions.at(column.id)]);
    exprs = std::move(selected);
  }
  node.output = std::move(output);
  return make_plan(std::move(node));
}

Plan filtered(Plan plan, const Exprs& conjuncts) {
  return conjuncts.empty() ? plan : make_filter(std::move(plan), make_and(conjuncts));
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

bool has_rows_of_one_scan(const PlanNode& node) {
  if (node.as<Scan>() != nullptr) return true;
  return node.inputs.size() == 1 && node.as<Aggregate>() == nullptr &&
         node.as<Unnest>() == nullptr && node.as<UnionAll>() == nullptr &&
         has_rows_of_one_scan(*node.inputs[0]);
}

std::optional<Widened> carry_from_scan(
    const Plan& plan, std::optional<ColumnId> source,
    const std::function<PlanColumn(Scan&, std::optional<ColumnId>)>& read) {
  if (!source && !has_rows_of_one_scan(*plan)) return std::nullopt;
  if (plan->as<Aggregate>() != nullptr || plan->as<UnionAll>() != nullptr) return std::nullopt;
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
  } else {
    const std::optional<size_t> side = source ? input_with(*source, node) : 0;
    if (!side) return std::nullopt;
    const std::optional<Widened> input = carry_from_scan(node.inputs[*side], source, read);
    if (!input) return std::nullopt;
    node.inputs[*side] = input->plan;
    column = input->column;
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
