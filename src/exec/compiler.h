#pragma once

#include <memory>
#include <vector>

#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "plan/plan.h"

namespace riffle {

/// The pipelines that run an optimized plan and send its rows to `result`. The plan must outlive
/// them. Adds their operators to `profile`.
std::vector<Pipeline> compile(const Plan& plan, const Profiled<Sink>& result, QueryContext& context,
                              Profile& profile);

}  // namespace riffle
