#pragma once

#include <cstdint>
#include <span>

#include "columns/column.h"

namespace riffle {

/// Spreads the bits of a word over all of the result.
inline uint64_t mix_bits(uint64_t word) {
  const UInt128 product = UInt128{word ^ 0x2D358DCCAA6C78A5} * 0x9E3779B97F4A7C15;
  const uint64_t folded = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  return (folded ^ folded >> 32) * 0xD6E8FEB86659FD93 ^ folded >> 29;
}

uint64_t hash_string(const StringRef& string);

/// A uint64_t for each of `rows` rows of `keys`, of any types and encodings. Rows that compare
/// equal, with NULL equal to NULL, have equal hashes. Any bits of a hash are as good as any others.
Buffer hash_rows(std::span<const Column> keys, size_t rows);

}  // namespace riffle
