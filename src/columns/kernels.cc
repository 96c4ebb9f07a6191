#include "columns/kernels.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "columns/cells.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "columns/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace riffle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Vectors no longer than Buffer::padding.
template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;

/// Sets out[i] to whether cells[i] lies in [low, high], which NaN never does, or to the opposite.
template <class T>
void mark_range(const T* cells, size_t count, T low, T high, bool inside, uint8_t* out) {
  const Tag<T> tag;
  const hn::RebindToUnsigned<decltype(tag)> unsigned_tag;
  const hn::Rebind<uint8_t, decltype(tag)> byte_tag;
  const auto lows = hn::Set(tag, low);
  const auto highs = hn::Set(tag, high);
  const auto yes = hn::Set(unsigned_tag, inside ? 1 : 0);
  const auto no = hn::Set(unsigned_tag, inside ? 0 : 1);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto values = hn::LoadU(tag, cells + i);
    const auto within = hn::And(hn::Ge(values, lows), hn::Le(values, highs));
    const auto marks = hn::IfThenElse(hn::RebindMask(unsigned_tag, within), yes, no);
    if constexpr (sizeof(T) == 1) {
      hn::StoreU(marks, byte_tag, out + i);
    } else {
      hn::StoreU(hn::TruncateTo(byte_tag, marks), byte_tag, out + i);
    }
  }
}

size_t find_nonzero(const uint8_t* bytes, size_t count, uint32_t* out) {
  const Tag<uint8_t> byte_tag;
  const Tag<uint32_t> tag;
  const hn::Rebind<uint8_t, decltype(tag)> narrow_tag;
  const size_t stride = hn::Lanes(byte_tag);
  size_t found = 0;
  size_t i = 0;
  for (; i + stride <= count; i += stride) {
    if (hn::AllTrue(byte_tag, hn::Eq(hn::LoadU(byte_tag, bytes + i), hn::Zero(byte_tag)))) continue;
    for (size_t j = i; j < i + stride; j += hn::Lanes(tag)) {
      const auto marks = hn::PromoteTo(tag, hn::LoadU(narrow_tag, bytes + j));
      found += hn::CompressStore(hn::Iota(tag, static_cast<uint32_t>(j)),
                                 hn::Ne(marks, hn::Zero(tag)), tag, out + found);
    }
  }
  for (; i < count; ++i) {
    out[found] = static_cast<uint32_t>(i);
    found += bytes[i] != 0 ? 1 : 0;
  }
  return found;
}

/// Gathers whole vectors of 32-bit cells, and returns how many rows that covered.
size_t gather_words(const uint32_t* cells, const uint32_t* rows, size_t count, uint32_t* out) {
  const Tag<uint32_t> tag;
  const hn::RebindToSigned<decltype(tag)> index_tag;
  size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    const auto indexes = hn::BitCast(index_tag, hn::LoadU(tag, rows + i));
    hn::StoreU(hn::GatherIndex(tag, cells, indexes), tag, out + i);
  }
  return i;
}

uint32_t find_largest(const uint32_t* numbers, size_t count) {
  const Tag<uint32_t> tag;
  auto best = hn::Zero(tag);
  size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    best = hn::Max(best, hn::LoadU(tag, numbers + i));
  }
  return hn::ReduceMax(tag, hn::Max(best, hn::LoadN(tag, numbers + i, count - i)));
}

}  // namespace riffle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace riffle {
namespace {

HWY_EXPORT(find_nonzero);
HWY_EXPORT(gather_words);
HWY_EXPORT(find_largest);

/// Every comparison with a number is "inside [low, high]" or its opposite.
template <class T>
void compare_numbers(const T* cells, size_t count, Comparison comparison, T constant,
                     uint8_t* out) {
  using Limits = std::numeric_limits<T>;
  const T lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  T low = lowest;
  T high = constant;
  bool inside = holds(comparison, -1);
  if (compare_cells(constant, Limits::has_infinity ? Limits::infinity() : Limits::max()) > 0) {
    // The constant is NaN: every number is below it, and the rest equal it.
    if (inside == holds(comparison, 0)) {
      std::memset(out, inside ? 1 : 0, count);
      return;
    }
    high = Limits::infinity();
  } else if (comparison == Comparison::Equal || comparison == Comparison::NotEqual) {
    low = constant;
    inside = !inside;
  } else if (inside != holds(comparison, 0)) {
    if (constant == lowest) {
      std::memset(out, inside ? 0 : 1, count);
      return;
    }
    if constexpr (std::is_floating_point_v<T>) {
      high = std::nextafter(constant, lowest);
    } else {
      high = static_cast<T>(constant - 1);
    }
  }
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(mark_range<T>)(cells, count, low, high, inside, out);
}

void compare_strings(const StringRef* cells, size_t count, Comparison comparison,
                     const StringRef constant, uint8_t* out) {
  if (comparison == Comparison::Equal || comparison == Comparison::NotEqual) {
    const bool wanted = comparison == Comparison::Equal;
    if (constant.is_inline()) {
      for (size_t i = 0; i < count; ++i) {
        const uint64_t difference =
            (cells[i].word(0) ^ constant.word(0)) | (cells[i].word(1) ^ constant.word(1));
        out[i] = (difference == 0) == wanted;
      }
    } else {
      for (size_t i = 0; i < count; ++i) out[i] = (cells[i] == constant) == wanted;
    }
    return;
  }
  const bool wants_less = holds(comparison, -1);
  const uint32_t prefix = constant.prefix();
  for (size_t i = 0; i < count; ++i) {
    if (cells[i].prefix() != prefix) [[likely]] {
      out[i] = (cells[i].prefix() < prefix) == wants_less;
    } else {
      out[i] = holds(comparison, compare_cells(cells[i], constant));
    }
  }
}

}  // namespace

template <class T>
void compare_to_constant(const T* cells, size_t count, Comparison comparison, const T& constant,
                         uint8_t* out) {
  if constexpr (std::is_same_v<T, StringRef>) {
    compare_strings(cells, count, comparison, constant, out);
  } else if constexpr (sizeof(T) <= sizeof(uint64_t)) {
    compare_numbers(cells, count, comparison, constant, out);
  } else {
    const std::array<bool, 3> by_order = {holds(comparison, -1), holds(comparison, 0),
                                          holds(comparison, 1)};
    for (size_t i = 0; i < count; ++i) out[i] = by_order[compare_cells(cells[i], constant) + 1];
  }
}

template void compare_to_constant(const int8_t*, size_t, Comparison, const int8_t&, uint8_t*);
template void compare_to_constant(const int16_t*, size_t, Comparison, const int16_t&, uint8_t*);
template void compare_to_constant(const int32_t*, size_t, Comparison, const int32_t&, uint8_t*);
template void compare_to_constant(const int64_t*, size_t, Comparison, const int64_t&, uint8_t*);
template void compare_to_constant(const uint8_t*, size_t, Comparison, const uint8_t&, uint8_t*);
template void compare_to_constant(const uint16_t*, size_t, Comparison, const uint16_t&, uint8_t*);
template void compare_to_constant(const uint32_t*, size_t, Comparison, const uint32_t&, uint8_t*);
template void compare_to_constant(const uint64_t*, size_t, Comparison, const uint64_t&, uint8_t*);
template void compare_to_constant(const float*, size_t, Comparison, const float&, uint8_t*);
template void compare_to_constant(const double*, size_t, Comparison, const double&, uint8_t*);
template void compare_to_constant(const Int128*, size_t, Comparison, const Int128&, uint8_t*);
template void compare_to_constant(const Interval*, size_t, Comparison, const Interval&, uint8_t*);
template void compare_to_constant(const StringRef*, size_t, Comparison, const StringRef&, uint8_t*);

size_t nonzero_positions(const uint8_t* bytes, size_t count, uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(find_nonzero)(bytes, count, out);
}

void gather_cells(const void* cells, size_t width, const uint32_t* rows, size_t count, void* out) {
  // A vector gather beats scalar loads only when it has many lanes.
  size_t done = 0;
  if (width == sizeof(uint32_t)) {
    done = HWY_DYNAMIC_DISPATCH(gather_words)(static_cast<const uint32_t*>(cells), rows, count,
                                              static_cast<uint32_t*>(out));
  }
  visit_width(width, [=]<class T>() {
    const T* __restrict from = static_cast<const T*>(cells);
    T* __restrict to = static_cast<T*>(out);
#pragma GCC unroll 4
    for (size_t i = done; i < count; ++i) to[i] = from[rows[i]];
  });
}

uint32_t largest(const uint32_t* numbers, size_t count) {
  return HWY_DYNAMIC_DISPATCH(find_largest)(numbers, count);
}

}  // namespace riffle
#endif
