#pragma once

#include "base/counters.h"
#include "stages/messages.h"

namespace riffle {

/// Leaves `node` at 0.
OperatorReport report_of(const OperatorProfile& op);

/// Adds to the report's own.
void add_counters(TaskReport& report, const Counters& counters);
void add_waits(TaskReport& report, const Profile& profile);

}  // namespace riffle
