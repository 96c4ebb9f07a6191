#pragma once

// Vectorized passes that pack numbers into the words of a sort, and take them out again.

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace riffle {

template <class T>
constexpr bool is_packable = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// Shifts onto each word its number's distance from the least, or from the greatest if
/// `descending`. That takes as many bits as the largest distance needs, or its top `free_bits` if
/// those are fewer. With `is_first`, it takes the words to be 0 unless no bit is needed. Returns
/// the bits needed.
template <class T>
  requires is_packable<T>
int pack_numbers(const T* numbers, size_t count, bool descending, int free_bits, bool is_first,
                 uint64_t* words);

/// Shifts each word's own index onto it.
void pack_places(uint64_t* words, size_t count, int place_bits);
void unpack_places(const uint64_t* words, size_t count, int place_bits, uint32_t* places);

/// The first index from `from` on whose word equals the next but for its place, or `count`.
size_t find_tie(const uint64_t* words, size_t from, size_t count, int place_bits);

}  // namespace riffle
