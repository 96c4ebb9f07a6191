#pragma once

#include <span>
#include <string>

#include "stages/progress.h"

namespace riffle {

/// Why a staged plan cannot run, or does not give `output`. Empty if all is well.
std::string fault_of(const Plan& staged, std::span<const PlanColumn> output);

/// Why `proposed` may not take the place of `present`, when no more than `thread_budget` tasks may
/// run together. Empty if it may.
std::string objection_to(const Plan& proposed, const Plan& present, const Progress& progress,
                         uint32_t thread_budget);

}  // namespace riffle
