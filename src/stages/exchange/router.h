#pragma once

#include <span>
#include <vector>

#include "columns/gather.h"
#include "plan/plan.h"

namespace riffle {

/// What decides a row's partition, over the sender's input. None, if there is only one partition.
Exprs routing_keys(const Exchange& exchange);

/// The rows of each partition, ascending. `keys` are the values of routing_keys(). Equal keys get
/// the same partition in every process.
std::vector<RowList> route(const Exchange& exchange, std::span<const Column> keys);

}  // namespace riffle
