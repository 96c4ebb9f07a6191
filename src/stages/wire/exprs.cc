// Expressions and aggregate calls. Their kernels are bound again, as expr/rebind.h tells.

#include <algorithm>

#include "expr/node.h"
#include "expr/rebind.h"
#include "stages/wire/fields.h"
#include "stages/wire/task_archive.h"

namespace riffle::wire {

template <>
inline constexpr std::optional last_value<ExprKind> = ExprKind::Coalesce;
template <>
inline constexpr std::optional last_value<AggregatePhase> = AggregatePhase::Final;

RIFFLE_FIELDS(CallOrigin, args, context)
RIFFLE_FIELDS(CallRecipe, name, zone, origin)
RIFFLE_FIELDS(AggregateRecipe, name, args, phase)

void fields(auto& archive, Is<ArgumentShape> auto& x) {
  auto& [type, constant] = x;
  archive(type, or_null(constant));
  expect(!constant || is_constant(constant), "a constant argument is not one");
}

namespace {

/// All but the function. make_node counts `nodes` and `depth`.
void transfer_expr(auto& archive, Is<Expr> auto& x) {
  auto& [kind, type, args, column, name, value, function, is_literal, nodes, depth] = x;
  archive(kind, type);
  if (kind == ExprKind::Column) {
    archive(column, name);
  } else if (kind == ExprKind::Constant) {
    archive(value, is_literal);
  } else {
    archive(args);
  }
}

void transfer_call(auto& archive, Is<AggregateCall> auto& x,
                   std::optional<AggregateRecipe>& recipe) {
  auto& [function, args, is_distinct, filter, order] = x;
  archive(recipe, args, is_distinct, or_null(filter), order);
}

/// For every kind but Call, whose binder judges it.
bool is_well_typed(const Expr& expr) {
  if (expr.kind == ExprKind::Column) return true;
  if (expr.kind == ExprKind::Constant) return expr.value.type() == expr.type;
  const size_t count = expr.args.size();
  const bool is_case = expr.kind == ExprKind::Case;
  for (size_t i = 0; i < count; ++i) {
    const bool is_condition = is_case && i % 2 == 0 && i + 1 < count;
    if (expr.args[i]->type != (is_condition ? Type(TypeId::Boolean) : expr.type)) return false;
  }
  if (is_case) return count >= 3 && count % 2 == 1;
  return count >= 2 && (expr.kind == ExprKind::Coalesce || expr.type == TypeId::Boolean);
}

}  // namespace

void TaskWriter::leaf(Nullable<const ExprPtr> nullable) {
  const Expr* expr = nullable.expr.get();
  shared(expr, exprs_, [&] {
    transfer_expr(*this, *expr);
    if (expr->kind == ExprKind::Call) (*this)(CallRecipe::of(*expr->function));
  });
}

void TaskReader::leaf(Nullable<ExprPtr> nullable) {
  nullable.expr = shared(exprs_, [&] { return read_expr(); });
}

void TaskReader::leaf(ExprPtr& expr) {
  leaf(or_null(expr));
  expect(expr != nullptr, "an expression is missing");
}

ExprPtr TaskReader::read_expr() {
  Expr expr;
  transfer_expr(*this, expr);
  if (expr.kind == ExprKind::Call) {
    CallRecipe recipe;
    (*this)(recipe);
    expr.function = as_malformed([&] { return rebind_call(recipe, expr.type, expr.args); });
  } else {
    expect(is_well_typed(expr), "the parts of an expression do not fit");
  }
  return as_malformed([&] { return make_node(std::move(expr)); });
}

void TaskWriter::leaf(const AggregateCall& call) {
  std::optional<AggregateRecipe> recipe;
  if (call.function) recipe = AggregateRecipe::of(*call.function);
  transfer_call(*this, call, recipe);
}

void TaskReader::leaf(AggregateCall& call) {
  std::optional<AggregateRecipe> recipe;
  transfer_call(*this, call, recipe);
  if (!recipe) return;
  call.function = as_malformed([&] { return rebind_aggregate(*recipe, call.args, context_); });
}

}  // namespace riffle::wire
