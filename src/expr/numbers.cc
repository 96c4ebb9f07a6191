#include "expr/numbers.h"

namespace riffle {

Range<> range_of(const Type& type) {
  if (type.id() == TypeId::Boolean) return {0, 1};
  if (type.id() == TypeId::Decimal) {
    const Int128 max = power_of_ten(type.precision()) - 1;
    return {-max, max};
  }
  const size_t bits = type.width() * 8;
  if (type.is_unsigned_integer()) return {0, (Int128{1} << bits) - 1};
  const Int128 half = Int128{1} << (bits - 1);
  return {-half, half - 1};
}

Type as_decimal(const Type& type) {
  if (type.id() == TypeId::Decimal) return type;
  const Int128 max = range_of(type).max;
  int digits = 1;
  while (power_of_ten(digits) <= max) ++digits;
  return Type::decimal(digits, 0);
}

}  // namespace riffle
