#pragma once

// The C++ types that hold one value, and SQL's order on them.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "columns/type.h"

namespace riffle {

using Int128 = __int128_t;
using UInt128 = __uint128_t;

struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;

  /// Intervals compare by this, with 30 days to a month.
  Int128 total_micros() const { return (Int128{months} * 30 + days) * 86'400'000'000 + micros; }
  bool operator==(const Interval& other) const = default;
};

/// Rows [offset, offset + size) of a list's child column.
struct ListRef {
  uint32_t offset = 0;
  uint32_t size = 0;
};

/// A string that holds its bytes if they fit, and otherwise points to bytes that others keep alive.
///
///     short:  | size | 12 bytes, zero-padded     |
///     long:   | size | first 4 bytes | pointer   |
class alignas(8) StringRef {
 public:
  static constexpr size_t inline_capacity = 12;

  StringRef() = default;
  explicit StringRef(std::string_view bytes) : size_(static_cast<uint32_t>(bytes.size())) {
    const char* data = bytes.data();
    if (is_inline()) {
      std::copy_n(data, size_, bytes_.data());
    } else {
      std::memcpy(bytes_.data(), data, 4);
      std::memcpy(&bytes_[4], static_cast<const void*>(&data), sizeof data);
    }
  }

  /// The same without a branch, for bytes in a Buffer: it reads 12 bytes whatever `size` is.
  static StringRef from_padded(const char* data, uint32_t size) {
    uint32_t head = 0;
    uint64_t tail = 0;
    std::memcpy(&head, data, sizeof head);
    std::memcpy(&tail, data + sizeof head, sizeof tail);
    const Masks& masks = masks_by_size[std::min<size_t>(size, inline_capacity + 1)];
    const std::array<uint64_t, 2> words = {
        size | (head & masks.head) << 32,
        (tail & masks.tail) | (std::bit_cast<uint64_t>(data) & masks.pointer)};
    return std::bit_cast<StringRef>(words);
  }

  uint32_t size() const { return size_; }
  bool is_inline() const { return size_ <= inline_capacity; }
  /// For a short string this points into the StringRef itself.
  const char* data() const { return is_inline() ? bytes_.data() : std::bit_cast<char*>(word(1)); }
  std::string_view view() const { return {data(), size_}; }

  /// The first 4 bytes, zero-padded, as a number that orders as they do.
  uint32_t prefix() const { return __builtin_bswap32(static_cast<uint32_t>(word(0) >> 32)); }
  /// Half of the representation. Short strings are equal exactly when both halves are.
  uint64_t word(size_t half) const { return std::bit_cast<std::array<uint64_t, 2>>(*this)[half]; }

  bool operator==(const StringRef& other) const {
    if (word(0) != other.word(0)) return false;
    return word(1) == other.word(1) || (!is_inline() && view() == other.view());
  }

 private:
  struct Masks {
    uint64_t head, tail, pointer;
  };
  static constexpr std::array<Masks, inline_capacity + 2> masks_by_size = [] {
    const auto low_bytes = [](size_t count) {
      return static_cast<uint64_t>((UInt128{1} << (8 * count)) - 1);
    };
    std::array<Masks, inline_capacity + 2> masks{};
    for (size_t size = 0; size <= inline_capacity; ++size) {
      const size_t head = std::min<size_t>(size, 4);
      masks[size] = {.head = low_bytes(head), .tail = low_bytes(size - head), .pointer = 0};
    }
    masks.back() = {.head = low_bytes(4), .tail = 0, .pointer = low_bytes(8)};
    return masks;
  }();

  uint32_t size_ = 0;
  std::array<char, inline_capacity> bytes_{};
};

static_assert(std::endian::native == std::endian::little);

/// Negative, zero or positive. NaN is above every number and equal to itself, and -0.0 equals 0.0.
template <class T>
int compare_cells(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, StringRef>) {
    if (a.prefix() != b.prefix()) return a.prefix() < b.prefix() ? -1 : 1;
    return compare_cells(a.view().compare(b.view()), 0);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return compare_cells(a.total_micros(), b.total_micros());
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      const bool a_is_nan = __builtin_isnan(a);
      const bool b_is_nan = __builtin_isnan(b);
      if (a_is_nan || b_is_nan) return static_cast<int>(a_is_nan) - static_cast<int>(b_is_nan);
    }
    return static_cast<int>(a > b) - static_cast<int>(a < b);
  }
}

[[noreturn]] void throw_unexpected_type(const Type& type);

/// Calls `body.operator()<T>()` with the C++ type of a type that is held as a number.
template <class Body>
decltype(auto) visit_number(const Type& type, const Body& body) {
  switch (type.id()) {
    case TypeId::Null:
    case TypeId::Boolean:
    case TypeId::UInt8:
      return body.template operator()<uint8_t>();
    case TypeId::UInt16:
      return body.template operator()<uint16_t>();
    case TypeId::UInt32:
      return body.template operator()<uint32_t>();
    case TypeId::UInt64:
      return body.template operator()<uint64_t>();
    case TypeId::Int8:
      return body.template operator()<int8_t>();
    case TypeId::Int16:
      return body.template operator()<int16_t>();
    case TypeId::Int32:
    case TypeId::Date:
      return body.template operator()<int32_t>();
    case TypeId::Int64:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return body.template operator()<int64_t>();
    case TypeId::Decimal:
      return body.template operator()<Int128>();
    case TypeId::Float:
      return body.template operator()<float>();
    case TypeId::Double:
      return body.template operator()<double>();
    default:
      throw_unexpected_type(type);
  }
}

/// The same for any type that is not nested: `visit_cell(type, [&]<class T>() { ... })`.
template <class Body>
decltype(auto) visit_cell(const Type& type, const Body& body) {
  if (type.is_string()) return body.template operator()<StringRef>();
  if (type.id() == TypeId::Interval) return body.template operator()<Interval>();
  return visit_number(type, body);
}

/// A stand-in for any cell of `Bytes` bytes.
template <size_t Bytes>
struct [[gnu::may_alias]] RawCell {
  std::array<uint8_t, Bytes> bytes;
};

/// For code that only moves values: calls `body` with the RawCell of `width` 1, 2, 4, 8 or 16.
template <class Body>
decltype(auto) visit_width(size_t width, const Body& body) {
  switch (width) {
    case 1:
      return body.template operator()<RawCell<1>>();
    case 2:
      return body.template operator()<RawCell<2>>();
    case 4:
      return body.template operator()<RawCell<4>>();
    case 8:
      return body.template operator()<RawCell<8>>();
    default:
      return body.template operator()<RawCell<16>>();
  }
}

}  // namespace riffle
