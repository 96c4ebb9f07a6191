#pragma once

#include "columns/column.h"

namespace riffle {

/// Throws if one batch of lists cannot hold `count` elements.
uint32_t checked_element_count(size_t count);

/// The same lists or maps as a flat column whose child holds their elements in order and nothing
/// else. A NULL has none.
Column packed_lists(const Column& lists);

/// The values of one field of structs, which are NULL where the struct is.
Column field_of(const Column& structs, size_t field);

}  // namespace riffle
