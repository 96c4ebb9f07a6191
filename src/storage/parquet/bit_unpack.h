#pragma once

#include <cstddef>
#include <cstdint>

#include "storage/parquet/bytes.h"

namespace riffle {

// `packed` holds numbers of `width` bits, 0 to 32, least significant bit first. It and `out` must
// be padded as a Buffer is.

inline uint32_t unpack_one(const uint8_t* packed, unsigned width, size_t index) {
  const size_t bit = index * width;
  const uint64_t mask = (uint64_t{1} << width) - 1;
  return static_cast<uint32_t>(load<uint64_t>(packed + (bit / 8)) >> (bit % 8) & mask);
}

/// Writes the `count` numbers from index `first` on.
void unpack_bits(const uint8_t* packed, unsigned width, size_t first, size_t count, uint32_t* out);

}  // namespace riffle
