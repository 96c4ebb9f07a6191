#pragma once

#include "columns/column.h"
#include "columns/direction.h"

namespace riffle {

/// A uint64_t for each row, which is smaller only if the row comes first in `direction`. Unlike
/// those of a KeyEncoder, the words of different batches can be compared, but rows that differ may
/// have the same word.
Buffer coarse_words(const Column& key, Direction direction);

/// Whether all the values of `type` that have this word are equal.
inline bool is_exact_word(uint64_t word, const Type& type) {
  // NULL and the numbers that need more bits share the two ends.
  return word != 0 && word != ~uint64_t{0} && !type.is_string() && !type.is_nested();
}

}  // namespace riffle
