#pragma once

// What the binder's files call in one another.

#include <vector>

#include "plan/bind/extents.h"
#include "plan/bind/scope.h"
#include "plan/binder.h"
#include "syntax/ast.h"

namespace riffle::binding {

/// The state of binding one statement.
struct Binding {
  const BindContext& context;
  Extents extents;
};

/// Rows, and the names by which expressions reach their columns.
struct Relation {
  Plan plan;
  Scope scope;
};

ExprPtr bind_expr(const ast::Expr& expr, const Scope& scope, Binding& binding);
/// Binds an expression that must be true, false or NULL.
ExprPtr bind_condition(const ast::Expr& expr, const Scope& scope, Binding& binding);
/// The value of an expression that names no column.
Value bind_constant(const ast::Expr& expr, Binding& binding);

/// The columns that an item of a select list stands for: one, or those of a star.
std::vector<NamedExpr> bind_select_item(const ast::SelectItem& item, const Scope& scope,
                                        Binding& binding);

/// range or generate_series.
std::shared_ptr<const Snapshot> bind_series(const ast::TableFunction& call, Binding& binding);
std::shared_ptr<const Snapshot> bind_values(const ast::ValuesTable& table, Binding& binding);
Relation bind_table(const ast::Table& table, Binding& binding);

/// The plan's output has the result's names.
Plan bind_query(const ast::Query& query, Binding& binding);

BoundCopy bind_copy(const ast::Copy& copy, Binding& binding);

}  // namespace riffle::binding
