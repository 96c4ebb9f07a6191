#pragma once

// Makes typed expressions: chooses overloads, inserts casts, and folds constants. Arguments that do
// not fit are user errors, which the binder places in the query.
//
// A constant adapts to what it meets, as a SQL literal does: '2026-01-09' beside a timestamp is a
// timestamp, and 500 beside a SMALLINT is a SMALLINT. A comparison with a constant is made in the
// other side's type wherever that gives the same answers, so that it needs no cast and prunes.

#include <string>
#include <string_view>

#include "columns/kernels.h"
#include "expr/expr.h"

namespace riffle {

enum class OnFailure : uint8_t { Throw, Null };

ExprPtr make_column(ColumnId id, Type type, std::string name);
ExprPtr make_constant(Value value);
ExprPtr make_cast(ExprPtr input, const Type& to, const ExprContext& context,
                  OnFailure on_failure = OnFailure::Throw);

/// Calls a function of the registry. Operators go by their symbols: "+", "-" (also unary), "*",
/// "/", "//", "%", "^", "||", "&", "|", "~" (unary), "<<" and ">>". Syntax goes by these names:
/// "like" and "ilike" (text, pattern[, escape]), "regexp_full_match", "date_part" (part, time),
/// "timezone" (zone, time), "substring", "strpos", "trim", "ltrim", "rtrim", "to_days" and its kin
/// for INTERVAL (n) DAY, "list_value", and "element_at_index" for x[i] on lists, maps and structs.
ExprPtr make_call(std::string_view name, Exprs args, const ExprContext& context);

ExprPtr make_comparison(Comparison comparison, ExprPtr left, ExprPtr right,
                        const ExprContext& context);
/// `(a, b) < (c, d)`, in terms of comparisons of single values, so that it prunes.
ExprPtr make_row_comparison(Comparison comparison, const Exprs& left, const Exprs& right,
                            const ExprContext& context);
ExprPtr make_is_distinct(ExprPtr left, ExprPtr right, const ExprContext& context);
ExprPtr make_in(ExprPtr needle, Exprs list, const ExprContext& context);
ExprPtr make_is_null(ExprPtr input);

/// These take booleans, or NULL constants. An empty AND is TRUE, and an empty OR is FALSE.
ExprPtr make_not(ExprPtr input);
ExprPtr make_and(const Exprs& args);
ExprPtr make_or(const Exprs& args);

/// `args` are pairs of condition and result, then the ELSE result.
ExprPtr make_case(Exprs args, const ExprContext& context);
ExprPtr make_coalesce(Exprs args, const ExprContext& context);

ExprPtr make_struct(std::vector<std::string> names, Exprs fields);
ExprPtr make_struct_field(ExprPtr input, std::string_view field);

/// The value of an expression without columns. Throws what its evaluation throws.
Value evaluate_constant(const ExprPtr& expr);

}  // namespace riffle
