#pragma once

#include <cstddef>
#include <cstdint>

namespace riffle {

/// Sorts words in ascending order. `scratch` has room for as many.
void sort_words(uint64_t* words, uint64_t* scratch, size_t count);

}  // namespace riffle
