#pragma once

#include "base/settings.h"
#include "plan/plan.h"

namespace riffle {

struct RuleContext {
  const Settings& settings;
  ColumnIds& ids;
  Counters& counters;
  const ExprContext& exprs;
  /// Optimizes a plan, runs it to its end, and returns its rows.
  std::function<std::vector<Batch>(const Plan&)> run;
  CutOffId next_cut_off = 0;
  JoinFilterId next_join_filter = 0;
};

/// Decides how a bound plan will run. Its output stays the same.
Plan optimize(Plan plan, RuleContext context);

}  // namespace riffle
