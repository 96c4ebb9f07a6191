#pragma once

#include <span>

#include "plan/plan.h"

namespace riffle {

/// Throws an internal error unless `plan` can run, and gives columns with the names and types of
/// `output`.
void check_plan(const PlanNode& plan, std::span<const PlanColumn> output);

}  // namespace riffle
