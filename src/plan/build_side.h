#pragma once

// Which input of a hash join is built.

#include "base/settings.h"
#include "plan/estimates.h"

namespace riffle {

/// A join, whose kind must have a mirror image, with the same rows from swapped inputs.
PlanNode with_sides_swapped(PlanNode join);

/// Whether a hash table of the plan's rows is estimated to leave room for the rest of the query.
bool fits_as_build(const Plan& plan, Estimator& estimator, const Settings& settings);

/// Whether to build the left input, if the right one could then stop after `share` of its rows.
bool should_probe_with_right(const Plan& join, double share, Estimator& estimator,
                             const Settings& settings);

}  // namespace riffle
