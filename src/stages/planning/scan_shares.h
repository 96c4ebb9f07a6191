#pragma once

#include <span>
#include <vector>

#include "plan/plan.h"

namespace riffle {

/// The row groups that the footers do not rule out for a Scan node.
std::vector<RowGroup> groups_to_read(const PlanNode& scan);

/// Cuts `groups` into `tasks` stretches of about as many rows. Only the last ones can be empty.
std::vector<std::span<const RowGroup>> shares_of(std::span<const RowGroup> groups, uint32_t tasks);

}  // namespace riffle
