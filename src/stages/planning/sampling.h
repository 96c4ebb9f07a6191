#pragma once

#include <vector>

#include "plan/optimizer.h"

namespace riffle {

/// Boundaries, as KeyRanges has them, that cut the rows of `plan` into up to `ranges` of about one
/// size. It runs a query over a few row groups of the table that `key` comes from. There are none
/// if it comes from no table, or has too few values.
std::vector<Value> sampled_boundaries(const Plan& plan, const OrderKey& key, uint32_t ranges,
                                      RuleContext& context);

}  // namespace riffle
