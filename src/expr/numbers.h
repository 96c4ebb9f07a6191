#pragma once

// Exact arithmetic on the numbers that hold integers, decimals and times.

#include <array>

#include "columns/cells.h"

namespace riffle {

constexpr std::array<Int128, Type::max_decimal_precision + 1> powers_of_ten = [] {
  std::array<Int128, Type::max_decimal_precision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr Int128 power_of_ten(int exponent) { return powers_of_ten[static_cast<size_t>(exponent)]; }

/// The type of integers too large for BIGINT.
inline Type huge_integer() { return Type::decimal(Type::max_decimal_precision, 0); }

/// The numbers from `min` to `max`, both included.
template <class T = Int128>
struct Range {
  T min;
  T max;

  bool contains(T number) const { return number >= min && number <= max; }
};

/// The cells of a type that is held as an integer.
Range<> range_of(const Type& type);

template <class T>
Range<T> range_as(const Type& type) {
  const Range<> range = range_of(type);
  return {static_cast<T>(range.min), static_cast<T>(range.max)};
}

/// Whether the cells of a type that is held as an integer do not all fit an int64_t.
inline bool needs_128_bits(const Type& type) {
  return type.id() == TypeId::Decimal || type.id() == TypeId::UInt64;
}

/// The narrowest decimal that holds every value of an integer or decimal type.
Type as_decimal(const Type& type);

// In these three, `divisor` is positive.
template <class T>
constexpr T floor_divide(T number, std::type_identity_t<T> divisor) {
  return (number / divisor) - static_cast<T>(number % divisor < 0);
}

template <class T>
constexpr T floor_modulo(T number, std::type_identity_t<T> divisor) {
  const T rest = number % divisor;
  return rest < 0 ? rest + divisor : rest;
}

/// Halves round away from zero.
template <class T>
constexpr T round_divide(T number, std::type_identity_t<T> divisor) {
  const T rest = number % divisor;
  const T half = divisor - (divisor / 2);
  return (number / divisor) + static_cast<T>(rest >= half) - static_cast<T>(rest <= -half);
}

}  // namespace riffle
