#include <algorithm>
#include <string_view>
#include <utility>

#include "base/names.h"
#include "expr/build.h"
#include "plan/bind/block.h"
#include "plan/bind/placed.h"
#include "syntax/parser.h"

namespace riffle::binding {
namespace {

/// An item of FROM before its aliases apply.
struct Source {
  Plan plan;
  /// What qualifies its columns.
  std::string name;
  /// What messages call it.
  std::string label;
};

/// "logs" for "data/logs.parquet".
std::string stem_of(std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  path.remove_prefix(path.rfind('/') + 1);
  return std::string(path.substr(0, path.find('.')));
}

Source open_paths(const std::vector<std::string>& paths, const Schema& types, Binding& binding) {
  const BindContext& context = binding.context;
  std::string key;
  for (const std::string& path : paths) key += text("{} {}", path.size(), path);
  for (const Field& field : types)
    key += text(",{} {} {}", field.name.size(), field.name, field.type.name());
  auto& snapshot = binding.snapshots[key];
  if (!snapshot) snapshot = context.catalog.open_paths(paths, types, context.listing);
  return {.plan = make_scan(snapshot, context.ids),
          .name = stem_of(paths.front()),
          .label = text("'{}'{}", paths.front(), paths.size() > 1 ? " and the other paths" : "")};
}

Source bind_source(const ast::PathTable& table, const Scope* /*outer*/, Binding& binding) {
  return open_paths({table.path}, {}, binding);
}

Plan bind_view(const std::string& name, const View& view, Binding& binding) {
  try {
    const std::vector<ast::Statement> parsed = parse_sql(view.query);
    binding.open_views.push_back(fold_case(name));
    Plan plan = bind_query(*std::get<std::unique_ptr<ast::Query>>(parsed[0].form), binding);
    binding.open_views.pop_back();
    std::vector<NamedExpr> columns = references_to(plan->output);
    std::vector<ast::Name> aliases;
    aliases.reserve(view.column_names.size());
    for (const std::string& alias : view.column_names) aliases.push_back({.text = alias});
    apply_aliases(columns, aliases, name);
    return aliases.empty() ? plan : project(std::move(plan), columns, binding);
  } catch (const PlacedError& error) {
    // Its place is in the view's text, not in the query's. The innermost view is the one to mend.
    constexpr std::string_view prefix = "in the view ";
    if (std::string_view(error.what()).starts_with(prefix)) throw user_error("{}", error.what());
    throw user_error("{}\"{}\": {}", prefix, name, error.what());
  }
}

/// The plan of a CTE or a view, which all its uses share. Null if the name is neither.
Plan find_named_query(const std::string& name, const Scope* outer, Binding& binding) {
  if (const Scope::Cte* cte = outer != nullptr ? outer->find_cte(name) : nullptr) {
    if (const auto* plan = std::get_if<Plan>(cte)) return *plan;
    std::rethrow_exception(std::get<std::exception_ptr>(*cte));
  }
  const std::string key = fold_case(name);
  if (std::ranges::count(binding.open_views, key) > 0) {
    throw user_error("the view \"{}\" would be defined by itself; give one of them another name",
                     name);
  }
  Plan& plan = binding.views[key];
  if (plan) return plan;
  if (const std::optional<View> view = binding.context.catalog.find_view(name)) {
    plan = bind_view(name, *view, binding);
  }
  return plan;
}

Source bind_source(const ast::NamedTable& table, const Scope* outer, Binding& binding) {
  const BindContext& context = binding.context;
  const std::string& name = table.name.text;
  if (const Plan shared = find_named_query(name, outer, binding)) {
    return {.plan = project(shared, references_to(shared->output), binding),
            .name = name,
            .label = name};
  }
  auto& snapshot = binding.snapshots["table " + fold_case(name)];
  if (!snapshot) snapshot = context.catalog.open_table(name, context.listing);
  if (snapshot) return {.plan = make_scan(snapshot, context.ids), .name = name, .label = name};
  if (name.find_first_of("./*") != std::string::npos) return open_paths({name}, {}, binding);
  std::vector<std::string> known = context.catalog.table_names();
  if (outer != nullptr) std::ranges::move(outer->cte_names(), std::back_inserter(known));
  const std::string suggestion = did_you_mean(name, known);
  throw user_error("no table \"{}\"{}", name,
                   suggestion.empty()
                       ? text("; register it, or write a file or folder in quotes: '{}'", name)
                       : suggestion);
}

Source bind_source(const ast::DerivedTable& table, const Scope* outer, Binding& binding) {
  return {.plan = bind_query(*table.query, binding, outer), .label = "the subquery"};
}

Source bind_source(const ast::ValuesTable& table, const Scope* outer, Binding& binding) {
  return {.plan = bind_values(table, outer, binding), .label = "VALUES"};
}

/// A join with an alias, which hides the names of its tables.
Source bind_source(const ast::JoinedTables& joined, const Scope* outer, Binding& binding) {
  const Relation relation = bind_joins(joined, outer, binding);
  return {.plan = project(relation.plan, relation.scope.columns(), binding)};
}

Source bind_unnest(const ast::TableFunction& call, const Scope* outer, Binding& binding) {
  if (call.args.size() != 1 || !call.options.empty()) throw user_error("unnest takes one list");
  const SourceSpan span = call.args[0]->span;
  Block block(one_row(binding), span, binding);
  Scope scope(outer);
  scope.set_block(&block);
  const ExprPtr list = bind_expr(*call.args[0], scope, binding);
  block.require(Phase::Input, *list, "FROM");
  const NamedExpr element{"unnest", block.add_unnest(list, span)};
  block.compute_unnests();
  return {
      .plan = block.has_subqueries() ? project(block.plan(), {&element, 1}, binding) : block.plan(),
      .name = element.name,
      .label = element.name};
}

bool is_text(const Value& value) {
  return !value.is_null() && value.type().id() == TypeId::Varchar;
}

std::vector<std::string> bind_paths(const ast::Expr& argument, Binding& binding) {
  const Value value = bind_constant(argument, binding);
  const bool is_list = !value.is_null() && value.type().id() == TypeId::List;
  std::vector<std::string> paths;
  for (const Value& path : is_list ? std::span(value.parts()) : std::span(&value, 1)) {
    if (!is_text(path)) throw error_at(argument.span, "expected a 'path' or a list of paths");
    paths.push_back(path.as_string());
  }
  if (paths.empty()) throw error_at(argument.span, "this list needs at least one path");
  return paths;
}

Schema bind_types(const ast::Expr& argument, Binding& binding) {
  const Value value = bind_constant(argument, binding);
  const auto misshapen = [&] {
    return error_at(argument.span, "write the types as {{'column': 'BIGINT'}}");
  };
  if (value.is_null() || value.type().id() != TypeId::Struct) throw misshapen();
  Schema types;
  for (const Value& spelling : value.parts()) {
    if (!is_text(spelling)) throw misshapen();
    const std::string& column = value.type().fields()[types.size()].name;
    try {
      types.push_back({column, parse_type(spelling.as_string())});
    } catch (const Error& error) {
      throw error_at(argument.span, "in the type of \"{}\": {}", column, error.what());
    }
  }
  return types;
}

Source bind_read_parquet(const ast::TableFunction& call, Binding& binding) {
  if (call.args.size() != 1) {
    throw user_error("{} takes one path or one list: ['a.parquet', 'b.parquet']",
                     call.function.text);
  }
  Schema types;
  for (const auto& [name, value] : call.options) {
    if (same_name(name.text, "types")) {
      types = bind_types(*value, binding);
    } else if (same_name(name.text, "union_by_name")) {
      const ExprPtr enabled = bind_condition(*value, Scope(), binding);
      if (evaluate_constant(enabled) != Value::boolean(true)) {
        throw error_at(value->span, "files are always matched by column name; remove this option");
      }
    } else {
      throw error_at(name.span, "{} has no option \"{}\"; it has types and union_by_name",
                     call.function.text, name.text);
    }
  }
  return open_paths(bind_paths(*call.args[0], binding), types, binding);
}

Source bind_source(const ast::TableFunction& call, const Scope* outer, Binding& binding) {
  const auto& [name, span, quoted] = call.function;
  if (same_name(name, "read_parquet") || same_name(name, "parquet_scan")) {
    return bind_read_parquet(call, binding);
  }
  if (same_name(name, "unnest")) return bind_unnest(call, outer, binding);
  if (same_name(name, "range") || same_name(name, "generate_series")) {
    return {.plan = make_scan(bind_series(call, outer, binding), binding.context.ids),
            .name = name,
            .label = name};
  }
  throw error_at(span,
                 "the table function {} is not supported; there are read_parquet, range, "
                 "generate_series and unnest",
                 name);
}

}  // namespace

Relation bind_table(const ast::Table& table, const Scope* outer, Binding& binding) {
  const auto* joined = std::get_if<ast::JoinedTables>(&table.source);
  if (joined != nullptr && !table.alias) {
    return placed_at(table.span, [&] { return bind_joins(*joined, outer, binding); });
  }
  Source source = placed_at(table.span, [&] {
    return std::visit([&](const auto& form) { return bind_source(form, outer, binding); },
                      table.source);
  });
  if (table.alias) source.name = source.label = table.alias->text;
  std::vector<NamedExpr> columns = references_to(source.plan->output);
  apply_aliases(columns, table.column_aliases, source.label);
  Relation relation{std::move(source.plan), Scope(outer)};
  relation.scope.add_table(std::move(source.name), std::move(source.label), std::move(columns));
  return relation;
}

}  // namespace riffle::binding
