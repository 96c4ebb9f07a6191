#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace riffle {

/// Sorts words in ascending order. `scratch` has room for as many.
void sort_words(uint64_t* words, uint64_t* scratch, size_t count);

/// The smallest and the largest of at least one word.
std::pair<uint64_t, uint64_t> extremes(const uint64_t* words, size_t count);

}  // namespace riffle
