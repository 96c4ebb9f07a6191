#pragma once

#include "plan/plan.h"

namespace riffle::wire {

/// Throws unless a step is such as the planner could have made: check_plan and the compiler take
/// its number of inputs, its positions and the types of its parts on trust.
void check_shape(const PlanNode& node);

}  // namespace riffle::wire
