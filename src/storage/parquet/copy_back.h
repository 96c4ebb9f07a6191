#pragma once

// The copies of an LZ77 decoder. They move 16 bytes at a time, so both ends must lie in a Buffer.

#include <array>

#include "storage/parquet/bytes.h"

namespace riffle {

/// Reads all the bytes before it writes any.
inline void move_16_bytes(uint8_t* to, const uint8_t* from) {
  const auto bytes = load<std::array<uint8_t, 16>>(from);
  std::memcpy(to, bytes.data(), bytes.size());
}

/// A copy that may overlap its own output, and so repeat it. Writes up to 15 bytes too many.
inline void copy_back(uint8_t* to, size_t offset, size_t size) {
  const uint8_t* from = to - offset;
  const uint8_t* const end = to + size;
  for (; to < end && to - from < 16; to += to - from) move_16_bytes(to, from);
  for (; to < end; to += 16, from += 16) move_16_bytes(to, from);
}

}  // namespace riffle
