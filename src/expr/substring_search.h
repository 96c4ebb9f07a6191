#pragma once

// SIMD searches for a needle that is not empty. Buffer::padding bytes past the end of each haystack
// must be readable, as they are for the strings of a column.

#include <string_view>

#include "columns/cells.h"

namespace riffle {

/// The position of the first occurrence, or npos.
size_t find_padded(std::string_view haystack, std::string_view needle);

/// Sets out[i] to 1 if haystacks[i] contains `needle`, and otherwise to 0.
void find_in_each(const StringRef* haystacks, size_t count, std::string_view needle, uint8_t* out);

}  // namespace riffle
