#include "columns/word_packing.h"

#include <algorithm>
#include <bit>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "columns/word_packing.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace riffle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
int pack_distances(const T* __restrict numbers, size_t count, bool descending, int free_bits,
                   bool is_first, uint64_t* __restrict words) {
  T low = numbers[0];
  T high = low;
  for (size_t i = 0; i < count; ++i) {
    low = std::min(low, numbers[i]);
    high = std::max(high, numbers[i]);
  }
  const auto needed =
      static_cast<int>(std::bit_width(static_cast<uint64_t>(high) - static_cast<uint64_t>(low)));
  if (needed == 0) return 0;
  const auto kept = static_cast<uint64_t>(std::min(needed, free_bits));
  const uint64_t dropped = static_cast<uint64_t>(needed) - kept;
  const uint64_t flip = descending ? ~uint64_t{0} : 0;
  const uint64_t origin = static_cast<uint64_t>(descending ? high : low) ^ flip;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t distance = (static_cast<uint64_t>(numbers[i]) ^ flip) - origin;
    words[i] = (is_first ? 0 : words[i] << kept) | distance >> dropped;
  }
  return needed;
}

void pack_indexes(uint64_t* words, size_t count, int place_bits) {
  for (size_t i = 0; i < count; ++i) words[i] = words[i] << place_bits | i;
}

void unpack_indexes(const uint64_t* __restrict words, size_t count, int place_bits,
                    uint32_t* __restrict places) {
  const uint64_t mask = (uint64_t{1} << place_bits) - 1;
  for (size_t i = 0; i < count; ++i) places[i] = static_cast<uint32_t>(words[i] & mask);
}

size_t skip_distinct(const uint64_t* words, size_t from, size_t count, int place_bits) {
  const hn::ScalableTag<uint64_t> tag;
  for (; from + hn::Lanes(tag) < count; from += hn::Lanes(tag)) {
    const auto differences =
        hn::Xor(hn::LoadU(tag, words + from), hn::LoadU(tag, words + from + 1));
    const auto ties = hn::Eq(hn::ShiftRightSame(differences, place_bits), hn::Zero(tag));
    if (!hn::AllFalse(tag, ties)) return from + hn::FindKnownFirstTrue(tag, ties);
  }
  for (; from + 1 < count; ++from) {
    if ((words[from] ^ words[from + 1]) >> place_bits == 0) return from;
  }
  return count;
}

}  // namespace riffle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace riffle {
namespace {

HWY_EXPORT(pack_indexes);
HWY_EXPORT(unpack_indexes);
HWY_EXPORT(skip_distinct);

}  // namespace

template <class T>
  requires is_packable<T>
int pack_numbers(const T* numbers, size_t count, bool descending, int free_bits, bool is_first,
                 uint64_t* words) {
  HWY_EXPORT_T(table, pack_distances<T>);
  return HWY_DYNAMIC_DISPATCH_T(table)(numbers, count, descending, free_bits, is_first, words);
}

template int pack_numbers(const int32_t*, size_t, bool, int, bool, uint64_t*);
template int pack_numbers(const int64_t*, size_t, bool, int, bool, uint64_t*);
template int pack_numbers(const uint32_t*, size_t, bool, int, bool, uint64_t*);
template int pack_numbers(const uint64_t*, size_t, bool, int, bool, uint64_t*);

void pack_places(uint64_t* words, size_t count, int place_bits) {
  HWY_DYNAMIC_DISPATCH(pack_indexes)(words, count, place_bits);
}

void unpack_places(const uint64_t* words, size_t count, int place_bits, uint32_t* places) {
  HWY_DYNAMIC_DISPATCH(unpack_indexes)(words, count, place_bits, places);
}

size_t find_tie(const uint64_t* words, size_t from, size_t count, int place_bits) {
  return HWY_DYNAMIC_DISPATCH(skip_distinct)(words, from, count, place_bits);
}

}  // namespace riffle
#endif
