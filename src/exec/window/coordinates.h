#pragma once

// Keys of any type that a RANGE frame can measure, as Int128 numbers that ascend in the window's
// order. NULL lies beyond all others, and no offset leads to it or away from it.

#include "columns/column.h"
#include "columns/direction.h"
#include "expr/time_zone.h"

namespace riffle {

/// The coordinates of `keys`, each moved by its offset: with a `sign` of 1 towards later rows, of
/// -1 towards earlier ones, and of 0 not at all. The offsets' type says how to measure.
Buffer coordinates_of(const Column& keys, Direction direction, const Column& offsets, int sign,
                      TimeZone& zone);

/// Whether moving by `offset` may change the order of keys, as adding a month to the last days of
/// January does.
bool can_reorder(const Type& key, const Value& offset, const TimeZone& zone);

}  // namespace riffle
