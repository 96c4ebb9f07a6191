#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

namespace riffle {

using Bytes = std::span<const uint8_t>;

/// A little-endian value at any alignment.
template <class T>
T load(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Reads the LEB128 number at `position` and moves past it. Nothing if `bytes` end within it, or
/// if it is longer than any 64-bit number.
inline std::optional<uint64_t> read_varint(Bytes bytes, size_t& position) {
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && position < bytes.size(); shift += 7) {
    const uint8_t byte = bytes[position++];
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

}  // namespace riffle
