#pragma once

#include "plan/optimizer.h"
#include "stages/planning/writers.h"

namespace riffle {

/// Cuts an optimized plan into stages of up to `tasks` tasks. The root of the result is the
/// Exchange through which stage 0, a single task, gives the query's rows. A COPY has `writers`.
Plan plan_stages(const Plan& plan, uint32_t tasks, bool has_workers, RuleContext context,
                 const std::optional<Writers>& writers = std::nullopt);

}  // namespace riffle
