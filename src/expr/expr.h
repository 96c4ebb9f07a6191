#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "columns/value.h"

namespace riffle {

/// Names a column throughout one plan. When an expression is evaluated, it is a position instead.
using ColumnId = uint32_t;

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

/// A function with its overload chosen; see expr/function.h.
struct BoundFunction;

/// What stays fixed during one execution.
struct ExprContext {
  int64_t now_micros = 0;
  std::string time_zone = "UTC";
};

enum class ExprKind : uint8_t {
  Column,
  Constant,
  Call,      ///< `function` of `args`. Operators and casts are calls too.
  And,       ///< Two or more arguments.
  Or,        ///< Two or more arguments.
  Case,      ///< Pairs of condition and result, then the result for all other rows.
  Coalesce,  ///< The first argument that is not NULL.
};

/// An immutable, typed expression. Build one with the functions of expr/build.h.
struct Expr {
  ExprKind kind = ExprKind::Constant;
  Type type;
  Exprs args;
  ColumnId column = 0;                            ///< For Column.
  std::string name;                               ///< For Column, to show in plans.
  Value value = Value();                          ///< For Constant.
  std::shared_ptr<const BoundFunction> function;  ///< For Call.
  bool is_literal = false;  ///< A constant whose type nobody chose, and which may therefore adapt.
  uint32_t nodes = 1;       ///< Counts a shared subtree once for each use.
  uint32_t depth = 1;
};

/// Larger expressions are refused when they are built, so a walk over one is never exponential and
/// never overflows the stack.
constexpr uint32_t max_expr_nodes = 1'000'000;
constexpr uint32_t max_expr_depth = 2'000;

/// Whether two expressions are the same computation.
bool equivalent(const Expr& a, const Expr& b);

/// The columns that an expression reads, ascending and without repeats.
std::vector<ColumnId> columns_of(const Expr& expr);

/// Whether two evaluations on the same row can differ, as with random().
bool is_volatile(const Expr& expr);

/// Whether some input makes evaluation throw, as with overflow or a failed cast.
bool can_fail(const Expr& expr);

/// Rebuilds `expr` top down. Where `replacement` returns an expression, which must have the same
/// type, that takes the node's place and is not visited; where it returns null, the node stays.
/// The constant arguments of a call always stay, since its overload may depend on their values.
ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement);

/// The arguments of an AND, nothing for TRUE, or else the expression itself.
Exprs conjuncts_of(const ExprPtr& predicate);

/// If `expr` takes a field of a struct, that field's position. The struct is args[0].
std::optional<size_t> struct_field_of(const Expr& expr);

/// As SQL, for plans and messages.
std::string to_sql(const Expr& expr);

}  // namespace riffle
