#pragma once

// The registry of aggregate functions. To add one, add an entry to a table in this folder.

#include <span>

#include "expr/aggregate.h"
#include "expr/function.h"

namespace riffle {

struct AggregateFunction {
  /// Its names, and what the manual says of it.
  Function about;
  /// Chooses the overload. Leaves in `call` the arguments that the states are to get.
  BoundAggregate (*bind)(Call& call);
};

std::span<const AggregateFunction> summing_aggregates();
std::span<const AggregateFunction> picking_aggregates();
std::span<const AggregateFunction> collecting_aggregates();
std::span<const AggregateFunction> quantile_aggregates();
std::span<const AggregateFunction> sketching_aggregates();

/// Every aggregate, for the manual. These entries cannot be bound as scalar functions.
FunctionTopic aggregate_topic();

}  // namespace riffle
