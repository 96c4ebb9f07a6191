#pragma once

// Cut-offs and join filters whose two ends may be in different stages.

#include <map>
#include <set>

#include "base/settings.h"
#include "plan/plan.h"

namespace riffle {

/// The cut-offs that hold for all tasks, with their directions. Those of a merge join or of single
/// partitions hold only within the task that made them.
std::map<CutOffId, std::vector<Direction>> shared_cut_offs(const PlanNode& root);

/// Those that the node's own step publishes or follows.
std::set<CutOffId> cut_offs_of(const PlanNode& node);

/// Has each scan expect just what can reach it through the exchanges above it.
Plan connect_signals(const Plan& plan, const Settings& settings);

}  // namespace riffle
