#pragma once

// An aggregate can be computed in two steps that are aggregates themselves. The first gives its
// states as a struct of partials, and the second merges such structs and gives the results.

#include "expr/aggregate.h"

namespace riffle {

/// `whole` must not depend on the order of its rows.
BoundAggregate in_phase(const BoundAggregate& whole, AggregatePhase phase);

/// The struct that the Partial phase gives, and the Final phase takes as its one argument.
Type partials_type(const BoundAggregate& function);

}  // namespace riffle
