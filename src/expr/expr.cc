#include "expr/expr.h"

#include <algorithm>

#include "base/error.h"
#include "expr/function.h"
#include "expr/node.h"

namespace riffle {
namespace {

void collect_columns(const Expr& expr, std::vector<ColumnId>& columns) {
  if (expr.kind == ExprKind::Column) columns.push_back(expr.column);
  for (const ExprPtr& arg : expr.args) collect_columns(*arg, columns);
}

bool any_call_has(const Expr& expr, bool Traits::* trait) {
  if (expr.kind == ExprKind::Call && expr.function->traits.*trait) return true;
  return std::ranges::any_of(expr.args,
                             [&](const ExprPtr& arg) { return any_call_has(*arg, trait); });
}

}  // namespace

ExprPtr make_node(Expr expr) {
  size_t nodes = 1;
  expr.depth = 1;
  for (const ExprPtr& arg : expr.args) {
    nodes += arg->nodes;
    expr.depth = std::max(expr.depth, arg->depth + 1);
  }
  if (nodes > max_expr_nodes) {
    throw user_error(
        "the expression has over {} parts once its aliases, BETWEENs and CASEs are written out; "
        "simplify it",
        max_expr_nodes);
  }
  if (expr.depth > max_expr_depth) {
    throw user_error("the expression is nested over {} levels deep; simplify it", max_expr_depth);
  }
  expr.nodes = static_cast<uint32_t>(nodes);
  return std::make_shared<const Expr>(std::move(expr));
}

bool equivalent(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.nodes != b.nodes || a.type != b.type) return false;
  if (a.kind == ExprKind::Column) return a.column == b.column;
  if (a.kind == ExprKind::Constant) return a.value == b.value;
  if (a.kind == ExprKind::Call && (a.function->name != b.function->name ||
                                   a.function->traits.zone != b.function->traits.zone)) {
    return false;
  }
  return std::ranges::equal(a.args, b.args,
                            [](const ExprPtr& x, const ExprPtr& y) { return equivalent(*x, *y); });
}

std::vector<ColumnId> columns_of(const Expr& expr) {
  std::vector<ColumnId> columns;
  collect_columns(expr, columns);
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

bool is_volatile(const Expr& expr) { return any_call_has(expr, &Traits::is_volatile); }

bool can_fail(const Expr& expr) { return any_call_has(expr, &Traits::can_fail); }

ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement) {
  if (ExprPtr replaced = replacement(expr)) return replaced;
  Exprs args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) {
    const bool is_bound_in = expr->kind == ExprKind::Call && is_constant(arg);
    args.push_back(is_bound_in ? arg : rewrite(arg, replacement));
  }
  if (args == expr->args) return expr;
  Expr changed = *expr;
  changed.args = std::move(args);
  return make_node(std::move(changed));
}

Exprs conjuncts_of(const ExprPtr& predicate) {
  if (is_constant(predicate) && predicate->value == Value::boolean(true)) return {};
  if (predicate->kind != ExprKind::And) return {predicate};
  // A rewrite can put one AND inside another.
  Exprs conjuncts;
  for (const ExprPtr& arg : predicate->args) {
    const Exprs inner = conjuncts_of(arg);
    conjuncts.insert(conjuncts.end(), inner.begin(), inner.end());
  }
  return conjuncts;
}

std::optional<size_t> struct_field_of(const Expr& expr) {
  if (expr.kind != ExprKind::Call || expr.function->traits.notation != Notation::Field) return {};
  return static_cast<size_t>(expr.args[1]->value.as_integer());
}

}  // namespace riffle
