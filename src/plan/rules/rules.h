#pragma once

// Each rule rewrites a whole plan and keeps its output. optimizer.cc gives their order.

#include "plan/optimizer.h"

namespace riffle {

/// Moves predicates down, into the scan if they can get there.
Plan push_filters(const Plan& plan, RuleContext& context);

/// Moves limits down, into the sort if they meet one.
Plan push_limits(const Plan& plan, RuleContext& context);

/// Reads the fields of stored structs as columns of their own.
Plan flatten_fields(const Plan& plan, RuleContext& context);

/// Drops the columns that nothing above uses.
Plan prune_columns(const Plan& plan, RuleContext& context);

/// Sorts before it projects, and has the scan merge where its statistics show an order.
Plan order_scans(const Plan& plan, RuleContext& context);

/// Orders the rows of one table that tie by their addresses.
Plan break_ties(const Plan& plan, RuleContext& context);

/// Gives each top-N's cut-off to the scan below it.
Plan share_cut_offs(const Plan& plan, RuleContext& context);

/// Reads the columns that a top-N only carries after it, for its winners alone.
Plan fetch_late(const Plan& plan, RuleContext& context);

}  // namespace riffle
