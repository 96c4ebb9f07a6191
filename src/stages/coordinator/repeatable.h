#pragma once

// What can be run again after a failure, and still fit what was made of its first run.

#include "plan/plan.h"

namespace riffle {

/// Whether every run gives the same rows, in any order.
bool has_repeatable_rows(const PlanNode& node);

/// Whether the cut-offs that one run of a plan publishes hold for another.
bool has_repeatable_cut_offs(const PlanNode& node);

/// Whether every run gives the same rows in the same order, however it is cut into stages.
bool has_fixed_order(const PlanNode& node);

}  // namespace riffle
