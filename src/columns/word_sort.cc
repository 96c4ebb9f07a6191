#include "columns/word_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "columns/word_sort.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace riffle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

uint64_t varying_bits(const uint64_t* words, size_t count) {
  uint64_t varying = 0;
  for (size_t i = 0; i < count; ++i) varying |= words[i] ^ words[0];
  return varying;
}

/// The first index from `from` on whose word is less than the one before, or at least `count`.
size_t find_descent(const uint64_t* words, size_t from, size_t count) {
  const hn::ScalableTag<uint64_t> tag;
  for (; from + hn::Lanes(tag) <= count; from += hn::Lanes(tag)) {
    const auto falls = hn::Lt(hn::LoadU(tag, words + from), hn::LoadU(tag, words + from - 1));
    if (!hn::AllFalse(tag, falls)) return from + hn::FindKnownFirstTrue(tag, falls);
  }
  while (from < count && words[from - 1] <= words[from]) ++from;
  return from;
}

}  // namespace riffle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace riffle {
namespace {

HWY_EXPORT(varying_bits);
HWY_EXPORT(find_descent);

/// The counters of two digits of this size fit the first-level cache.
constexpr int digit_bits = 11;
constexpr uint64_t digit_mask = (uint64_t{1} << digit_bits) - 1;
/// With fewer words, clearing the counters would cost more than vqsort does.
constexpr size_t fewest_for_radix = 2048;

using Counts = std::array<uint32_t, digit_mask + 1>;

void distribute(const uint64_t* __restrict from, uint64_t* __restrict to, size_t count, int shift,
                Counts& counts) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), uint32_t{0});
  const auto next_place = [&](uint64_t word) { return counts[word >> shift & digit_mask]++; };
  // Where digits repeat, the processor learns to hold a counter's load until it knows the addresses
  // of all earlier stores. So the stores whose addresses come from counters are made in groups.
  constexpr size_t group = 8;
  size_t i = 0;
  for (; i + group <= count; i += group) {
    std::array<uint32_t, group> places{};
#pragma GCC unroll 8
    for (size_t k = 0; k < group; ++k) places[k] = next_place(from[i + k]);
#pragma GCC unroll 8
    for (size_t k = 0; k < group; ++k) to[places[k]] = from[i + k];
  }
  for (; i < count; ++i) to[next_place(from[i])] = from[i];
}

/// Sorts by the two digits above `shift` alone.
void radix_sort(uint64_t* words, uint64_t* scratch, size_t count, int shift) {
  Counts low{};
  Counts high{};
  for (size_t i = 0; i < count; ++i) {
    ++low[words[i] >> shift & digit_mask];
    ++high[words[i] >> (shift + digit_bits) & digit_mask];
  }
  distribute(words, scratch, count, shift, low);
  distribute(scratch, words, count, shift + digit_bits, high);
}

void insertion_sort(uint64_t* words, size_t count) {
  for (size_t i = 1; i < count; ++i) {
    const uint64_t word = words[i];
    size_t place = i;
    for (; place > 0 && words[place - 1] > word; --place) words[place] = words[place - 1];
    words[place] = word;
  }
}

}  // namespace

// The top 22 bits that vary tell most words apart, and two radix passes over them take under half
// of vqsort's time. What they leave out of order is sorted in the same way by the bits below.
void sort_words(uint64_t* words, uint64_t* scratch, size_t count) {
  constexpr size_t most_for_insertion = 8;
  if (count <= most_for_insertion) return insertion_sort(words, count);
  if (std::is_sorted(words, words + count)) return;
  if (count < fewest_for_radix) return hwy::VQSort(words, count, hwy::SortAscending());

  const uint64_t varying = HWY_DYNAMIC_DISPATCH(varying_bits)(words, count);
  const int shift = std::max(0, static_cast<int>(std::bit_width(varying)) - 2 * digit_bits);
  radix_sort(words, scratch, count, shift);
  for (size_t end = 0;;) {
    end = HWY_DYNAMIC_DISPATCH(find_descent)(words, end + 1, count);
    if (end >= count) return;
    const uint64_t top = words[end] >> shift;
    size_t begin = end - 1;
    while (begin > 0 && words[begin - 1] >> shift == top) --begin;
    while (end < count && words[end] >> shift == top) ++end;
    sort_words(words + begin, scratch, end - begin);
  }
}

}  // namespace riffle
#endif
