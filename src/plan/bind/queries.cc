#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "base/names.h"
#include "base/overloaded.h"
#include "columns/builder.h"
#include "expr/cast.h"
#include "plan/bind/binding.h"
#include "plan/bind/placed.h"

namespace riffle::binding {
namespace {

/// A query's rows before they are ordered, and the columns to compute from them.
struct Selection {
  Relation input;
  /// The result's columns, then sort keys that are not among them.
  std::vector<NamedExpr> columns;
  size_t visible = 0;
  /// The positions of the columns that have an alias.
  std::vector<size_t> aliased;
};

/// A position in Selection::columns.
struct SortColumn {
  size_t position = 0;
  Direction direction;
};

Selection bind_select(const ast::Select& select, Binding& binding) {
  Selection result;
  Relation& input = result.input;
  if (select.from) {
    input = bind_table(*select.from, binding);
  } else {
    input.plan = make_scan(snapshot_of_rows("one row", {}, {{.rows = 1}}), binding.context.ids);
  }
  for (const ast::SelectItem& item : select.items) {
    for (NamedExpr& column : bind_select_item(item, input.scope, binding)) {
      result.columns.push_back(std::move(column));
    }
    if (item.alias) {
      result.aliased.push_back(result.columns.size() - 1);
      input.scope.add_alias(result.columns.back());
    }
  }
  result.visible = result.columns.size();
  if (result.visible == 0) {
    throw error_at(select.items.front().expr->span, "this leaves no column to select");
  }
  if (select.where) {
    input.plan = make_filter(input.plan, bind_condition(*select.where, input.scope, binding));
  }
  return result;
}

struct TextColumn {
  std::string name;
  std::vector<Value> values;
};

Selection select_text(std::string name, const std::vector<TextColumn>& columns, Binding& binding) {
  Schema schema;
  Batch rows{.rows = columns.front().values.size()};
  for (const TextColumn& column : columns) {
    schema.push_back({column.name, TypeId::Varchar});
    rows.columns.push_back(column_of(TypeId::Varchar, column.values));
  }
  Selection result{.visible = columns.size()};
  result.input.plan = make_scan(
      snapshot_of_rows(std::move(name), std::move(schema), {std::move(rows)}), binding.context.ids);
  for (const PlanColumn& column : result.input.plan->output) {
    result.columns.push_back({column.name, column.reference()});
  }
  return result;
}

Selection bind_describe(const ast::Describe& describe, Binding& binding) {
  const Plan described = bind_query(*describe.query, binding);
  std::vector<TextColumn> columns = {{"column_name"}, {"column_type"}, {"null"}};
  for (const PlanColumn& column : described->output) {
    columns[0].values.push_back(Value::varchar(column.name));
    columns[1].values.push_back(Value::varchar(column.type.name()));
    columns[2].values.push_back(Value::varchar("YES"));
  }
  return select_text("columns", columns, binding);
}

Selection bind_show_tables(Binding& binding) {
  std::vector<TextColumn> columns = {{"name"}};
  for (std::string& name : binding.context.catalog.table_names()) {
    columns[0].values.push_back(Value::varchar(std::move(name)));
  }
  return select_text("tables", columns, binding);
}

/// A bare name in ORDER BY is a result column before it is one of the table.
std::optional<size_t> position_of_name(const ast::Expr& key, const Selection& selection) {
  const auto* column = key.as<ast::ColumnRef>();
  if (column == nullptr || column->parts.size() > 1) return std::nullopt;
  const auto has_name = [&](size_t position) {
    return same_name(selection.columns[position].name, column->parts[0].text);
  };
  const auto alias = std::find_if(selection.aliased.rbegin(), selection.aliased.rend(), has_name);
  if (alias != selection.aliased.rend()) return *alias;
  for (size_t position = 0; position < selection.visible; ++position) {
    if (has_name(position)) return position;
  }
  return std::nullopt;
}

/// ORDER BY 2. Any other constant would order nothing, which nobody means.
size_t position_of_constant(const ast::Expr& key, const Selection& selection, Binding& binding) {
  const Value value = bind_constant(key, binding);
  if (key.as<ast::Literal>() == nullptr || !value.type().is_integer()) {
    throw error_at(key.span,
                   "a constant orders nothing; write a column's name, bare or in double "
                   "quotes, or its position");
  }
  if (value.as_integer() < 1 || value.as_integer() > static_cast<Int128>(selection.visible)) {
    throw error_at(key.span, "no column has this position; use a number from 1 to {}",
                   selection.visible);
  }
  return static_cast<size_t>(value.as_integer() - 1);
}

size_t position_of_key(const ast::Expr& key, Selection& selection, Binding& binding) {
  if (key.as<ast::Literal>() != nullptr || key.as<ast::Parameter>() != nullptr) {
    return position_of_constant(key, selection, binding);
  }
  if (const std::optional<size_t> position = position_of_name(key, selection)) return *position;
  ExprPtr bound = bind_expr(key, selection.input.scope, binding);
  for (size_t position = 0; position < selection.columns.size(); ++position) {
    if (equivalent(*selection.columns[position].expr, *bound)) return position;
  }
  selection.columns.push_back({ast::to_sql(key), std::move(bound)});
  return selection.columns.size() - 1;
}

std::vector<SortColumn> bind_order(std::span<const ast::OrderItem> items, Selection& selection,
                                   Binding& binding) {
  std::vector<SortColumn> order;
  const auto add = [&](size_t position, Direction direction) {
    // A repeated key can break no tie.
    if (std::ranges::find(order, position, &SortColumn::position) == order.end()) {
      order.push_back({position, direction});
    }
  };
  for (const auto& [key, direction] : items) {
    if (const auto* star = key->as<ast::Star>()) {
      if (!star->qualifier.empty() || !star->excluded.empty() || !star->replaced.empty()) {
        throw error_at(key->span, "ORDER BY takes ALL or a list of keys; name the columns");
      }
      for (size_t position = 0; position < selection.visible; ++position) add(position, direction);
    } else if (key->as<ast::Row>() != nullptr) {
      throw error_at(key->span, "write the keys of ORDER BY without brackets around them");
    } else {
      add(position_of_key(*key, selection, binding), direction);
    }
  }
  return order;
}

/// Nothing if the clause is absent or NULL.
std::optional<uint64_t> bind_count(const ast::ExprPtr& count, std::string_view clause,
                                   Binding& binding) {
  if (!count) return std::nullopt;
  const Value written = bind_constant(*count, binding);
  const Value value =
      placed_at(count->span, [&] { return cast(written, TypeId::Int64, binding.context.exprs); });
  if (value.is_null()) return std::nullopt;
  if (value.as_integer() < 0) throw error_at(count->span, "{} cannot be negative", clause);
  return static_cast<uint64_t>(value.as_integer());
}

Plan project(Plan input, std::span<const NamedExpr> columns, Binding& binding) {
  Exprs exprs;
  std::vector<PlanColumn> output;
  for (const auto& [name, expr] : columns) {
    exprs.push_back(expr);
    output.push_back(binding.context.ids.make(name, expr->type));
    binding.extents.define(output.back().id, expr);
  }
  return make_project(std::move(input), std::move(exprs), std::move(output));
}

Plan finish(const ast::Query& query, Selection selection, Binding& binding) {
  const std::vector<SortColumn> order = bind_order(query.order_by, selection, binding);
  Plan plan = project(selection.input.plan, selection.columns, binding);
  std::vector<NamedExpr> projected;
  for (const PlanColumn& column : plan->output) {
    projected.push_back({column.name, column.reference()});
  }
  if (!order.empty()) {
    std::vector<OrderKey> keys;
    keys.reserve(order.size());
    for (const auto& [position, direction] : order) {
      keys.push_back({projected[position].expr, direction});
    }
    plan = make_sort(std::move(plan), std::move(keys));
  }
  const RowWindow window{.offset = bind_count(query.offset, "OFFSET", binding).value_or(0),
                         .limit = bind_count(query.limit, "LIMIT", binding)};
  if (window.offset > 0 || window.limit) plan = make_limit(std::move(plan), window);
  if (projected.size() == selection.visible) return plan;
  return project(std::move(plan), std::span(projected).first(selection.visible), binding);
}

}  // namespace

Plan bind_query(const ast::Query& query, Binding& binding) {
  Selection selection = std::visit(
      Overloaded{
          [&](const ast::Select& select) { return bind_select(select, binding); },
          [&](const ast::Describe& describe) { return bind_describe(describe, binding); },
          [&](ast::ShowTables /*show*/) { return bind_show_tables(binding); },
      },
      query.body);
  return finish(query, std::move(selection), binding);
}

}  // namespace riffle::binding
