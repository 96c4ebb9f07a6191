#include "plan/plan.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/overloaded.h"
#include "expr/build.h"

namespace riffle {
namespace {

uint64_t saturating_add(uint64_t a, uint64_t b) {
  return a + std::min(b, std::numeric_limits<uint64_t>::max() - a);
}

/// A node whose output is that of its input.
Plan pass_through(decltype(PlanNode::step) step, Plan input) {
  std::vector<PlanColumn> output = input->output;
  return make_plan(
      {.step = std::move(step), .inputs = {std::move(input)}, .output = std::move(output)});
}

}  // namespace

ExprPtr PlanColumn::reference() const { return make_column(id, type, name); }

std::optional<uint64_t> RowWindow::end() const {
  return limit ? std::optional(saturating_add(offset, *limit)) : std::nullopt;
}

RowWindow RowWindow::then(const RowWindow& outer) const {
  RowWindow both{.offset = saturating_add(offset, outer.offset), .limit = outer.limit};
  if (limit) {
    const uint64_t left = *limit - std::min(*limit, outer.offset);
    both.limit = std::min(left, outer.limit.value_or(left));
  }
  return both;
}

size_t row_bytes(const Snapshot& table, std::span<const StoredColumn> columns) {
  size_t bytes = 1;
  for (const StoredColumn& stored : columns) {
    const Type& type = stored.column.type;
    bytes += type.width();
    if (table.groups().empty() || !(type.is_string() || type.is_nested())) continue;
    const RowGroup& group = table.groups()[table.groups().size() / 2];
    bytes += table.column(stored.path)[group.file]->page_bytes(group.index) / group.rows;
  }
  return bytes;
}

std::span<const OrderKey> Scan::keys() const {
  return std::visit(Overloaded{[](std::monostate) { return std::span<const OrderKey>(); },
                               [](const auto& by) { return std::span<const OrderKey>(by.keys); }},
                    order);
}

std::optional<RowWindow> PlanNode::window() const {
  if (const auto* sort = as<Sort>()) return sort->window;
  if (const auto* limit = as<Limit>()) return limit->window;
  const auto* scan = as<Scan>();
  const auto* merged = scan != nullptr ? std::get_if<Scan::Merged>(&scan->order) : nullptr;
  return merged != nullptr ? std::optional(merged->window) : std::nullopt;
}

std::vector<ExprPtr*> PlanNode::exprs() {
  std::vector<ExprPtr*> found;
  const auto add_all = [&](Exprs& exprs) {
    for (ExprPtr& expr : exprs) found.push_back(&expr);
  };
  const auto add_keys = [&](auto& ordered) {
    for (OrderKey& key : ordered.keys) found.push_back(&key.expr);
  };
  std::visit(Overloaded{[&](Scan& scan) {
                          add_all(scan.filters);
                          std::visit(Overloaded{[](std::monostate&) {}, add_keys}, scan.order);
                        },
                        [&](Filter& filter) { found.push_back(&filter.predicate); },
                        [&](Project& project) { add_all(project.exprs); },
                        [&](Sort& sort) { add_keys(sort); }, [](Limit&) {}, [](Fetch&) {}},
             step);
  return found;
}

Plan make_plan(PlanNode node) { return std::make_shared<const PlanNode>(std::move(node)); }

Plan make_scan(std::shared_ptr<const Snapshot> table, ColumnIds& ids) {
  Scan scan{.table = std::move(table)};
  std::vector<PlanColumn> output;
  for (const Field& field : scan.table->schema()) {
    output.push_back(ids.make(field.name, field.type));
    scan.columns.push_back({.column = output.back(), .path = {field.name}});
  }
  return make_plan({.step = std::move(scan), .output = std::move(output)});
}

Plan make_filter(Plan input, ExprPtr predicate) {
  return pass_through(Filter{.predicate = std::move(predicate)}, std::move(input));
}

Plan make_project(Plan input, Exprs exprs, std::vector<PlanColumn> output) {
  return make_plan({.step = Project{.exprs = std::move(exprs)},
                    .inputs = {std::move(input)},
                    .output = std::move(output)});
}

Plan make_sort(Plan input, std::vector<OrderKey> keys) {
  return pass_through(Sort{.keys = std::move(keys)}, std::move(input));
}

Plan make_limit(Plan input, RowWindow window) {
  return pass_through(Limit{.window = window}, std::move(input));
}

}  // namespace riffle
