#include <algorithm>
#include <utility>

#include "base/names.h"
#include "plan/bind/block.h"

namespace riffle::binding {
namespace {

/// A column keeps the spelling that it is stored with.
std::string default_name(const ast::Expr& written, const Expr& bound) {
  const auto* column = written.as<ast::ColumnRef>();
  if (column == nullptr) return ast::to_sql(written);
  const std::string& name = column->parts.back().text;
  return same_name(bound.name, name) ? bound.name : name;
}

std::vector<NamedExpr>::iterator find_modified(std::vector<NamedExpr>& columns,
                                               const ast::Name& name, std::string_view verb) {
  const auto found = std::ranges::find_if(
      columns, [&](const NamedExpr& column) { return same_name(column.name, name.text); });
  if (found != columns.end()) return found;
  std::vector<std::string> known;
  known.reserve(columns.size());
  for (const NamedExpr& column : columns) known.push_back(column.name);
  throw error_at(name.span, "no column \"{}\" to {}{}", name.text, verb,
                 did_you_mean(name.text, known));
}

std::vector<NamedExpr> expand_star(const ast::Star& star, const ast::Expr& expr, const Scope& scope,
                                   Binding& binding) {
  std::vector<NamedExpr> columns = scope.expand(star.qualifier, expr.span);
  for (const auto& [parts] : star.excluded) {
    const ast::Name& name = parts.back();
    find_modified(columns, name, "exclude");
    const ExprPtr only = parts.size() > 1 ? scope.resolve(parts) : nullptr;
    std::erase_if(columns, [&](const NamedExpr& column) {
      return same_name(column.name, name.text) && (!only || equivalent(*only, *column.expr));
    });
  }
  for (size_t i = 0; i < star.replaced.size(); ++i) {
    const auto column = find_modified(columns, star.replaced[i], "replace");
    *column = {star.replaced[i].text, bind_expr(*expr.args[i], scope, binding)};
  }
  return columns;
}

}  // namespace

std::vector<NamedExpr> bind_select_item(const ast::SelectItem& item, const Scope& scope,
                                        Binding& binding) {
  if (const auto* star = item.expr->as<ast::Star>()) {
    if (item.alias) throw error_at(item.alias->span, "* cannot have an alias; remove it");
    return expand_star(*star, *item.expr, scope, binding);
  }
  const auto* call = item.expr->as<ast::Call>();
  const bool unnests = call != nullptr && call->function.text == "unnest" && !call->clauses &&
                       item.expr->args.size() == 1;
  ExprPtr bound = bind_expr(unnests ? *item.expr->args[0] : *item.expr, scope, binding);
  if (unnests && bound->type.id() == TypeId::Struct) return fields_of(bound);
  if (unnests) bound = scope.block()->add_unnest(std::move(bound), item.expr->span);
  std::string name = item.alias ? item.alias->text : default_name(*item.expr, *bound);
  return {{std::move(name), std::move(bound)}};
}

size_t bind_position(const ast::Expr& key, size_t count, std::string_view clause,
                     Binding& binding) {
  const Value value = bind_constant(key, binding);
  if (key.as<ast::Literal>() == nullptr || !value.type().is_integer()) {
    throw error_at(key.span,
                   "a constant {} nothing; write a column's name, bare or in double quotes, or its "
                   "position",
                   clause == "ORDER BY" ? "orders" : "separates");
  }
  if (value.as_integer() < 1 || value.as_integer() > static_cast<Int128>(count)) {
    throw error_at(key.span, "no column has this position; use a number from 1 to {}", count);
  }
  return static_cast<size_t>(value.as_integer() - 1);
}

}  // namespace riffle::binding
