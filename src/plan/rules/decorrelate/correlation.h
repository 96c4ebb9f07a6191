#pragma once

// What the ways of removing a lateral join share. A subplan is correlated if it reads columns that
// none of its own steps provide. Those are its outer columns.

#include <map>

#include "plan/bind/subplans.h"
#include "plan/optimizer.h"
#include "plan/rewriting.h"

namespace riffle::decorrelation {

using binding::is_repeatable;
using binding::outer_columns;

using Columns = std::vector<PlanColumn>;
/// Expressions that stand for columns.
using Substitutes = std::map<ColumnId, ExprPtr>;

bool reads_only(const Expr& expr, std::span<const PlanColumn> columns);
bool reads_any(const Expr& expr, std::span<const PlanColumn> columns);
Columns columns_among(std::span<const PlanColumn> columns, std::span<const ColumnId> ids);
Columns concatenated(Columns first, std::span<const PlanColumn> second);
Exprs references(std::span<const PlanColumn> columns);

ExprPtr substituted(const ExprPtr& expr, const Substitutes& substitutes);
void substitute(PlanNode& node, const Substitutes& substitutes);

/// The AND of `conditions`, some of which may be null. Null if there are none.
ExprPtr all_of(Exprs conditions);
/// `value` where `guard` is true, and NULL elsewhere. A null guard is always true.
ExprPtr guarded(const ExprPtr& guard, ExprPtr value, const ExprContext& context);

/// Projects `output`. A column that is not in `computed` comes from the input.
Plan select(Plan input, Columns output, const Substitutes& computed = {});
/// Adds a column to the end of a plan's output.
Widened with_column(const Plan& input, std::string name, ExprPtr value, ColumnIds& ids);
/// Gives `node`, which has one input, a new one, and makes it hand on `carried` as well.
Plan carrying(PlanNode node, Plan input, std::span<const PlanColumn> carried);

/// Whether `plan` is what a SELECT without FROM reads.
bool is_one_row(const PlanNode& plan);
/// The rows of `input` that the Sort or Limit `node` keeps of each partition.
Plan limit_each(const PlanNode& node, const Plan& input, Exprs partition, RuleContext& context);
/// Gives new columns to the calls whose result for no rows is not NULL, and returns how to get the
/// old ones after an outer join.
Substitutes restore_empty_results(Aggregate& aggregate, RuleContext& context);

/// A subquery whose correlation has been moved to its top: it is `plan`, filtered by `predicates`,
/// with `values` for the columns that `plan` lacks. Only those two read outer columns.
struct Lifted {
  Plan plan;
  Exprs predicates;
  Substitutes values;
};

/// Nothing if the correlation cannot be lifted. `left` has the rows that ask for the subquery.
/// If that is an aggregate without keys, the caller must supply its result for no rows.
std::optional<Lifted> lift_correlation(const Plan& subquery, const Plan& left,
                                       RuleContext& context);

/// `plan` holds a subquery's rows for each value of its outer columns, and `condition` finds those
/// for a row of `left`.
struct Expanded {
  Plan left;
  Plan plan;
  ExprPtr condition;
};

/// Works for any subquery, but reads the rows of `left` again to find the values.
Expanded expand_over_domain(const Plan& subquery, Plan left, RuleContext& context);

}  // namespace riffle::decorrelation
