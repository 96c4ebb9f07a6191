#pragma once

// The ways in which a sequence's bytes are written. Both ends of each must lie in a Buffer.

#include <algorithm>
#include <array>

#include "storage/parquet/copy_back.h"

namespace riffle::zstd {

/// The first `count` bytes of `head`, and the others of `tail`.
[[gnu::target("bmi,bmi2")]] inline uint64_t blend(uint64_t head, size_t count, uint64_t tail) {
  return tail ^ __builtin_ia32_bzhi_di(head ^ tail, 8 * count);
}

/// For each period below 16, the places in it of 16 bytes, and how many of those are whole periods.
struct Period {
  std::array<uint8_t, 16> places;
  uint8_t stride;
};

inline constexpr auto periods = [] {
  std::array<Period, 16> all{};
  for (size_t period = 1; period < all.size(); ++period) {
    for (size_t i = 0; i < 16; ++i) all[period].places[i] = static_cast<uint8_t>(i % period);
    all[period].stride = static_cast<uint8_t>(16 - (16 % period));
  }
  return all;
}();

/// Writes `size` bytes that each equal the one `offset` before, and up to 15 more.
[[gnu::target("bmi,bmi2,ssse3")]] inline void repeat(uint8_t* to, size_t offset, size_t size) {
  constexpr size_t long_match = 256;
  const uint8_t* const from = to - offset;
  const uint8_t* const end = to + size;
  if (size >= long_match) {
    // Each copy doubles what there is to copy from.
    while (to < end) to = std::copy_n(from, std::min(to - from, end - to), to);
  } else if (offset < periods.size()) {
    const auto& [places, stride] = periods[offset];
    using Vector = char __attribute__((vector_size(16)));
    const Vector pattern =
        __builtin_ia32_pshufb128(load<Vector>(from), load<Vector>(places.data()));
    for (; to < end; to += stride) std::memcpy(to, &pattern, sizeof pattern);
  } else {
    copy_back(to, offset, size);
  }
}

/// Writes `size` bytes of one number, over and over, and up to 63 more.
inline void fill_words(uint8_t* out, size_t size, uint64_t value) {
  const uint64_t two __attribute__((vector_size(16))) = {value, value};
  for (const uint8_t* const end = out + size; out < end; out += 4 * sizeof two) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) std::memcpy(out + (i * sizeof two), &two, sizeof two);
  }
}

}  // namespace riffle::zstd
