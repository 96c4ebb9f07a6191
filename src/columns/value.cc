#include "columns/value.h"

#include <cmath>

namespace riffle {

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

bool Value::is_nan() const {
  const double* number = std::get_if<double>(&data_);
  return number != nullptr && std::isnan(*number);
}

bool Value::operator==(const Value& other) const {
  if (type_ != other.type_ || data_.index() != other.data_.index()) return false;
  if (std::holds_alternative<double>(data_)) {
    return std::bit_cast<uint64_t>(as_real()) == std::bit_cast<uint64_t>(other.as_real());
  }
  return data_ == other.data_;
}

int compare(const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return compare_cells(a.is_null(), b.is_null());
  const Type& type = a.type();
  if (type.is_string()) return compare_cells(a.as_string().compare(b.as_string()), 0);
  if (type.is_floating()) return compare_cells(a.as_real(), b.as_real());
  if (type.id() == TypeId::Interval) return compare_cells(a.as_interval(), b.as_interval());
  if (!type.is_nested()) return compare_cells(a.as_integer(), b.as_integer());
  for (size_t i = 0; i < std::min(a.parts().size(), b.parts().size()); ++i) {
    if (const int order = compare(a.parts()[i], b.parts()[i])) return order;
  }
  return compare_cells(a.parts().size(), b.parts().size());
}

}  // namespace riffle
