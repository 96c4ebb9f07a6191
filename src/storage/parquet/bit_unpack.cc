#include "storage/parquet/bit_unpack.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "storage/parquet/bit_unpack.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#ifndef RIFFLE_BIT_UNPACK_LAYOUTS
#define RIFFLE_BIT_UNPACK_LAYOUTS
namespace riffle {
namespace {

/// A wider number can straddle five bytes, which no 32-bit lane holds.
constexpr unsigned max_vector_width = 25;

// Eight numbers fill `width` bytes. Each half of such a group is one 16-byte load, a shuffle that
// gives every lane the four bytes that its number begins in, a shift and a mask. For width 5:
//
//     bytes    |       0       |       1       |       2       |
//     numbers  |    0    |    1    |    2    |    3    |  4 ...
//     lanes    0..3 >> 0, 0..3 >> 5, 1..4 >> 2, 1..4 >> 7
struct GroupLayout {
  std::array<uint8_t, 32> bytes;
  std::array<uint32_t, 8> shifts;
};

constexpr auto layouts = [] {
  std::array<GroupLayout, max_vector_width + 1> all{};
  for (unsigned width = 0; width <= max_vector_width; ++width) {
    for (unsigned lane = 0; lane < 8; ++lane) {
      const unsigned loaded_from = lane < 4 ? 0 : width / 2;
      all[width].shifts[lane] = lane * width % 8;
      for (unsigned byte = 0; byte < 4; ++byte) {
        all[width].bytes[(lane * 4) + byte] =
            static_cast<uint8_t>((lane * width / 8) - loaded_from + byte);
      }
    }
  }
  return all;
}();

}  // namespace
}  // namespace riffle
#endif

HWY_BEFORE_NAMESPACE();
namespace riffle::HWY_NAMESPACE {
namespace {

/// Unpacks whole groups of eight until it has `count` numbers.
void unpack_groups(const uint8_t* packed, unsigned width, size_t count, uint32_t* out) {
#if HWY_TARGET == HWY_SCALAR
  for (size_t index = 0; index < count; ++index) out[index] = unpack_one(packed, width, index);
#else
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<uint8_t> bytes;
  const hn::Full128<uint32_t> words;
  const GroupLayout& layout = layouts[width];
  const auto mask = hn::Set(words, (1U << width) - 1);
  const auto low_bytes = hn::LoadU(bytes, layout.bytes.data());
  const auto high_bytes = hn::LoadU(bytes, layout.bytes.data() + 16);
  const auto low_shifts = hn::LoadU(words, layout.shifts.data());
  const auto high_shifts = hn::LoadU(words, layout.shifts.data() + 4);
  for (size_t index = 0; index < count; index += 8, packed += width) {
    const auto low = hn::TableLookupBytes(hn::LoadU(bytes, packed), low_bytes);
    const auto high = hn::TableLookupBytes(hn::LoadU(bytes, packed + (width / 2)), high_bytes);
    hn::StoreU(hn::And(hn::Shr(hn::BitCast(words, low), low_shifts), mask), words, out + index);
    hn::StoreU(hn::And(hn::Shr(hn::BitCast(words, high), high_shifts), mask), words,
               out + index + 4);
  }
#endif
}

}  // namespace
}  // namespace riffle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace riffle {

HWY_EXPORT(unpack_groups);

void unpack_bits(const uint8_t* packed, unsigned width, size_t first, size_t count, uint32_t* out) {
  for (; count > 0 && (first % 8 != 0 || width > max_vector_width); --count) {
    *out++ = unpack_one(packed, width, first++);
  }
  if (count == 0) return;
  HWY_DYNAMIC_DISPATCH(unpack_groups)(packed + (first / 8 * width), width, count, out);
}

}  // namespace riffle
#endif
