#pragma once

// What the planner can tell from the form of an expression.

#include <optional>
#include <string_view>

#include "columns/kernels.h"
#include "plan/rewriting.h"

namespace riffle {

bool is_call(const Expr& expr, std::string_view name);
std::optional<Comparison> comparison_of(const Expr& expr);

/// `left = right`, or `left IS NOT DISTINCT FROM right`.
std::optional<Join::Key> as_equality(const Expr& expr);

bool reads_only(const Expr& expr, const ColumnSet& columns);

/// Whether no row passes `predicate` if all of `columns` are NULL in it.
bool rejects_nulls(const Expr& predicate, const ColumnSet& columns);

/// Whether no function can tell two equal values apart, as one can -0.0 and 0.0.
bool equal_means_same(const Type& type);

/// `expr` with the parts that have become constant worked out.
ExprPtr folded(const ExprPtr& expr);

/// The conjuncts of a predicate that may be null, with those that all branches of an OR share taken
/// out of it.
Exprs factored_conjuncts(const ExprPtr& predicate);

/// A weaker form of an OR that reads only `columns` and cannot fail. Null if there is none.
ExprPtr implied_for(const Expr& predicate, const ColumnSet& columns);

/// Appends `conjunct`, unless it is seen to be there already.
void add_conjunct(Exprs& conjuncts, const ExprPtr& conjunct);

}  // namespace riffle
