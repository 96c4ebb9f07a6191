#pragma once

// Guesses from the footers. They choose among plans, and never decide an answer.

#include <map>
#include <optional>
#include <span>
#include <utility>

#include "plan/plan.h"

namespace riffle {

/// The values that an expression draws from. Filters on other columns leave it as it is.
struct Domain {
  struct Range {
    double min = 0;
    double max = 0;
  };

  double distinct = 1;
  /// The rows of the table that the values come from.
  double table_rows = 1;
  std::optional<Range> range;
  /// Tells the columns of one scan from those of another.
  const Scan* source = nullptr;
};

/// The domain that the two sides of an equality share.
Domain shared_domain(const Domain& a, const Domain& b);

/// One pair of rows in this many agrees on all the keys that two inputs share.
double key_combinations(std::span<const Domain> keys);

/// Keeps the plans that it is asked about alive, and remembers their estimates.
class Estimator {
 public:
  double rows(const Plan& plan);
  double bytes(const Plan& plan);

  /// For an expression over the outputs of `inputs`.
  Domain domain(const Expr& expr, std::span<const Plan> inputs);
  double selectivity(const Exprs& conjuncts, std::span<const Plan> inputs);

  /// The share of the rows on one side of a join that have a match.
  double matched_share(const PlanNode& join, size_t side);

 private:
  double derive_rows(const Plan& plan);
  double join_rows(const PlanNode& node);
  /// The share of all pairs of rows that match.
  double join_selectivity(const PlanNode& node);
  Domain column_domain(const Plan& plan, ColumnId id);
  Domain derive_domain(const Plan& plan, ColumnId id);

  std::map<Plan, double> rows_;
  std::map<std::pair<Plan, ColumnId>, Domain> domains_;
};

}  // namespace riffle
