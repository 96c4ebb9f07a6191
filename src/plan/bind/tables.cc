#include <string_view>
#include <utility>

#include "base/names.h"
#include "expr/build.h"
#include "plan/bind/binding.h"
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
  return {.plan = make_scan(context.catalog.open_paths(paths, types, context.listing), context.ids),
          .name = stem_of(paths.front()),
          .label = text("'{}'{}", paths.front(), paths.size() > 1 ? " and the other paths" : "")};
}

Source bind_source(const ast::PathTable& table, Binding& binding) {
  return open_paths({table.path}, {}, binding);
}

Source bind_source(const ast::NamedTable& table, Binding& binding) {
  const BindContext& context = binding.context;
  const std::string& name = table.name.text;
  if (auto snapshot = context.catalog.open_table(name, context.listing)) {
    return {.plan = make_scan(std::move(snapshot), context.ids), .name = name, .label = name};
  }
  if (name.find_first_of("./*") != std::string::npos) return open_paths({name}, {}, binding);
  const std::string suggestion = did_you_mean(name, context.catalog.table_names());
  throw user_error("no table \"{}\"{}", name,
                   suggestion.empty()
                       ? text("; register it, or write a file or folder in quotes: '{}'", name)
                       : suggestion);
}

Source bind_source(const ast::DerivedTable& table, Binding& binding) {
  return {.plan = bind_query(*table.query, binding), .label = "the subquery"};
}

Source bind_source(const ast::ValuesTable& table, Binding& binding) {
  return {.plan = make_scan(bind_values(table, binding), binding.context.ids), .label = "VALUES"};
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

Source bind_source(const ast::TableFunction& call, Binding& binding) {
  const auto& [name, span, quoted] = call.function;
  if (same_name(name, "read_parquet") || same_name(name, "parquet_scan")) {
    return bind_read_parquet(call, binding);
  }
  if (same_name(name, "range") || same_name(name, "generate_series")) {
    return {.plan = make_scan(bind_series(call, binding), binding.context.ids),
            .name = name,
            .label = name};
  }
  throw error_at(span,
                 "the table function {} is not supported; there are read_parquet, range and "
                 "generate_series",
                 name);
}

}  // namespace

Relation bind_table(const ast::Table& table, Binding& binding) {
  Source source = placed_at(table.span, [&] {
    return std::visit([&](const auto& form) { return bind_source(form, binding); }, table.source);
  });
  if (table.alias) source.name = source.label = table.alias->text;
  std::vector<PlanColumn> output = source.plan->output;
  if (table.column_aliases.size() > output.size()) {
    throw error_at(table.column_aliases[output.size()].span,
                   "there are more names than the {} columns of {}; remove some", output.size(),
                   source.label);
  }
  std::vector<NamedExpr> columns;
  for (size_t i = 0; i < output.size(); ++i) {
    if (i < table.column_aliases.size()) output[i].name = table.column_aliases[i].text;
    columns.push_back({output[i].name, output[i].reference()});
  }
  Relation relation{.plan = std::move(source.plan)};
  relation.scope.add_table(std::move(source.name), std::move(source.label), std::move(columns));
  return relation;
}

}  // namespace riffle::binding
