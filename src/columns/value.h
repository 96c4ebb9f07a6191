#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "columns/cells.h"
#include "columns/type.h"

namespace riffle {

/// One SQL value that owns its bytes: a constant, a bound, a cut-off. Not for per-row work.
class Value {
 public:
  /// A NULL.
  explicit Value(Type type = {}) : type_(std::move(type)) {}
  // Out of line: inlined wherever they are used, these slow the build a good deal.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  /// For every type held as an integer: also booleans, decimals, dates, times and timestamps.
  static Value integer(Type type, Int128 number) { return {std::move(type), number}; }
  static Value real(Type type, double number) { return {std::move(type), number}; }
  static Value string(Type type, std::string bytes) { return {std::move(type), std::move(bytes)}; }
  static Value interval(Interval interval) { return {TypeId::Interval, interval}; }
  /// A list's elements, a map's entries or a struct's fields.
  static Value nested(Type type, std::vector<Value> parts) {
    return {std::move(type), std::move(parts)};
  }
  static Value boolean(bool truth) { return integer(TypeId::Boolean, truth ? 1 : 0); }
  static Value bigint(int64_t number) { return integer(TypeId::Int64, number); }
  static Value varchar(std::string text) { return string(TypeId::Varchar, std::move(text)); }

  const Type& type() const { return type_; }
  bool is_null() const { return std::holds_alternative<std::monostate>(data_); }
  bool is_nan() const;

  Int128 as_integer() const { return std::get<Int128>(data_); }
  double as_real() const { return std::get<double>(data_); }
  const std::string& as_string() const { return std::get<std::string>(data_); }
  Interval as_interval() const { return std::get<Interval>(data_); }
  const std::vector<Value>& parts() const { return std::get<std::vector<Value>>(data_); }

  /// The value as visit_cell's T. A StringRef points into this Value, and is not padded.
  template <class T>
  T cell() const {
    if constexpr (std::is_same_v<T, StringRef>) {
      return StringRef(as_string());
    } else if constexpr (std::is_same_v<T, Interval>) {
      return as_interval();
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(as_real());
    } else {
      return static_cast<T>(as_integer());
    }
  }

  /// The same type and representation: NULL equals NULL, and -0.0 differs from 0.0.
  bool operator==(const Value& other) const;

 private:
  using Data =
      std::variant<std::monostate, Int128, double, std::string, Interval, std::vector<Value>>;

  Value(Type type, Data data) : type_(std::move(type)), data_(std::move(data)) {}

  Type type_;
  Data data_;
};

/// Orders two values of one type as compare_cells does, with NULL above everything.
int compare(const Value& a, const Value& b);

}  // namespace riffle
