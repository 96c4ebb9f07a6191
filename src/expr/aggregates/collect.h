#pragma once

#include "expr/aggregate.h"

namespace riffle {

enum class Nulls : uint8_t { Skipped, Kept };

/// Makes a result of each group's values. It gets a flat column of lists that lie end to end in
/// their flat child, and are NULL where there is no value.
using ListReducer = std::function<Column(const Column& lists)>;

/// An aggregate of one argument that keeps every value.
BoundAggregate make_collector(const Type& input, Nulls nulls, const Type& result,
                              const ListReducer& reduce);

}  // namespace riffle
