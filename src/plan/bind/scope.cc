#include "plan/bind/scope.h"

#include <algorithm>
#include <utility>

#include "base/names.h"
#include "expr/build.h"
#include "plan/bind/placed.h"

namespace riffle::binding {

void Scope::Names::add(NamedExpr entry) {
  positions_[fold_case(entry.name)] = entries_.size();
  entries_.push_back(std::move(entry));
}

ExprPtr Scope::Names::find(std::string_view name) const {
  const auto found = positions_.find(fold_case(name));
  return found == positions_.end() ? nullptr : entries_[found->second].expr;
}

void Scope::add_table(std::string name, std::string label, std::vector<NamedExpr> columns) {
  Table& table = tables_.emplace_back(std::move(name), std::move(label));
  std::unordered_map<std::string, size_t> repeats;
  for (NamedExpr& column : columns) {
    // A second column "a" becomes "a_1", so that each can be named.
    const std::string original = column.name;
    while (table.columns.find(column.name)) {
      column.name = text("{}_{}", original, ++repeats[fold_case(original)]);
    }
    table.columns.add(std::move(column));
  }
}

void Scope::add_alias(NamedExpr alias) { aliases_.add(std::move(alias)); }

bool Scope::has(std::string_view name) const {
  return aliases_.find(name) || std::ranges::any_of(tables_, [&](const Table& table) {
           return table.columns.find(name) != nullptr;
         });
}

ExprPtr Scope::resolve(std::span<const ast::Name> parts) const {
  const Table* table = parts.size() > 1 ? find_table(parts[0].text) : nullptr;
  ExprPtr result = table != nullptr ? table->columns.find(parts[1].text) : nullptr;
  const size_t first_field = result ? 2 : 1;
  if (!result) {
    if (table != nullptr && !has(parts[0].text)) throw no_column(parts[1], {table, 1}, {});
    result = resolve_unqualified(parts[0], parts.size() > 1);
  }
  for (const ast::Name& field : parts.subspan(first_field)) {
    result = member_of(std::move(result), field);
  }
  return result;
}

std::vector<NamedExpr> Scope::expand(std::span<const ast::Name> qualifier, SourceSpan span) const {
  std::vector<NamedExpr> expanded;
  if (qualifier.empty()) {
    if (tables_.empty()) throw error_at(span, "* needs a table; add a FROM clause");
    for (const Table& table : tables_) {
      const std::vector<NamedExpr>& columns = table.columns.entries();
      expanded.insert(expanded.end(), columns.begin(), columns.end());
    }
    return expanded;
  }
  const Table* table = qualifier.size() == 1 ? find_table(qualifier[0].text) : nullptr;
  if (table != nullptr) return table->columns.entries();
  const ExprPtr input =
      qualifier.size() == 1 ? resolve_unqualified(qualifier[0], true) : resolve(qualifier);
  if (input->type.id() != TypeId::Struct) {
    throw error_at(span, ".* needs a table or a struct, but \"{}\" is {}", qualifier.back().text,
                   input->type.name());
  }
  for (const Field& field : input->type.fields()) {
    expanded.push_back({field.name, make_struct_field(input, field.name)});
  }
  return expanded;
}

const Scope::Table* Scope::find_table(std::string_view name) const {
  for (const Table& table : tables_) {
    if (same_name(table.name, name)) return &table;
  }
  return nullptr;
}

ExprPtr Scope::find_column(const ast::Name& name) const {
  for (const Table& table : tables_) {
    if (ExprPtr column = table.columns.find(name.text)) return column;
  }
  return nullptr;
}

ExprPtr Scope::resolve_unqualified(const ast::Name& name, bool has_members) const {
  if (ExprPtr column = find_column(name)) return column;
  if (ExprPtr alias = aliases_.find(name.text)) {
    if (!is_volatile(*alias)) return alias;
    throw error_at(name.span,
                   "\"{}\" would get a new random value here; compute it in a subquery in FROM",
                   name.text);
  }
  std::vector<std::string> others;
  for (const NamedExpr& alias : aliases_.entries()) others.push_back(alias.name);
  if (!has_members) throw no_column(name, tables_, std::move(others));
  for (const Table& table : tables_) {
    if (!table.name.empty()) others.push_back(table.name);
    for (const NamedExpr& column : table.columns.entries()) {
      if (column.expr->type.id() == TypeId::Struct) others.push_back(column.name);
    }
  }
  throw error_at(name.span, "no table or struct column \"{}\"{}", name.text,
                 did_you_mean(name.text, others));
}

PlacedError Scope::no_column(const ast::Name& name, std::span<const Table> tables,
                             std::vector<std::string> other_names) {
  constexpr size_t most_listed = 12;
  std::vector<std::string> labels;
  std::vector<std::string> columns;
  for (const Table& table : tables) {
    labels.push_back(table.label);
    for (const NamedExpr& column : table.columns.entries()) columns.push_back(column.name);
  }
  other_names.insert(other_names.begin(), columns.begin(), columns.end());
  std::string advice = did_you_mean(name.text, other_names);
  if (advice.empty() && name.quoted) {
    advice = text("; double quotes make a name, so write a string as '{}'", name.text);
  } else if (advice.empty() && !columns.empty()) {
    advice = columns.size() <= most_listed ? "; it has " + join(columns, ", ")
                                           : "; DESCRIBE lists its columns";
  }
  return error_at(name.span, "no column \"{}\"{}{}{}", name.text, tables.empty() ? "" : " in ",
                  join(labels, " or "), advice);
}

ExprPtr member_of(ExprPtr input, const ast::Name& field) {
  return placed_at(field.span, [&] { return make_struct_field(std::move(input), field.text); });
}

}  // namespace riffle::binding
