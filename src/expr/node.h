#pragma once

// What the builders of expressions share. Others use expr/build.h.

#include "expr/build.h"

namespace riffle {

/// Counts the nodes of an expression that has arguments, and throws if it is too large.
ExprPtr make_node(Expr expr);

/// A constant that keeps its type whatever it meets.
ExprPtr make_typed_constant(Value value);

/// The value of `expr` if its arguments are constants. One that fails stays as it is, and fails
/// only if a row reaches it.
ExprPtr fold(ExprPtr expr);

inline bool is_constant(const ExprPtr& expr) { return expr->kind == ExprKind::Constant; }
inline bool is_null_constant(const ExprPtr& expr) {
  return is_constant(expr) && expr->value.is_null();
}
inline bool is_text_constant(const ExprPtr& expr) {
  return is_constant(expr) && expr->type.id() == TypeId::Varchar;
}

/// The type that `exprs` take when they meet, once literals have adapted to the others.
std::optional<Type> common_type_of(std::span<const ExprPtr> exprs);

/// Casts `exprs` to their common type, and returns it. `purpose` names the meeting in errors.
Type unify(std::span<ExprPtr> exprs, std::string_view purpose, const ExprContext& context);

}  // namespace riffle
