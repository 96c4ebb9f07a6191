#pragma once

#include <optional>

#include "plan/plan.h"

namespace riffle {

// A join needs no shuffle if each task reads one range of its key from both tables. That is sound
// for any files, and cheap if few of their row groups reach into several ranges.

/// A shuffle costs more than reading the rows again, but these are only the bounds of row groups.
constexpr double cheap_passes = 1.5;

/// Up to `tasks` ranges of `key` that hold about as many rows of the scan below `plan`. Nothing if
/// the key is not a column of a scan in the same stage, or if its bounds tell too little.
std::optional<KeyRanges> ranges_for(const Plan& plan, const ExprPtr& key, uint32_t tasks);

/// `plan` with its scan divided by `ranges`. Null if the scan cannot be reached, or if the tasks
/// would together read more than `most_passes` times its rows.
Plan divided_by(const Plan& plan, KeyRanges ranges, double most_passes);

}  // namespace riffle
