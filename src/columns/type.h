#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace riffle {

/// Each comment gives the C++ type of one value.
enum class TypeId : uint8_t {
  Null,     // uint8_t, and every value is NULL
  Boolean,  // uint8_t, 0 or 1
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float,
  Double,
  Decimal,      // Int128, unscaled
  Date,         // int32_t, days since 1970
  Time,         // int64_t, units since midnight
  Timestamp,    // int64_t, units since 1970 on a wall clock
  TimestampTz,  // int64_t, units since 1970 in UTC
  Interval,     // Interval
  Varchar,      // StringRef, UTF-8
  Blob,         // StringRef
  Uuid,         // StringRef of 16 bytes, most significant first
  List,         // ListRef into the one child column
  Map,          // ListRef into the one child column, a struct of "key" and "value"
  Struct,       // nothing but a child column for each field
};

enum class TimeUnit : uint8_t { Milli, Micro, Nano };

constexpr int64_t units_per_second(TimeUnit unit) {
  if (unit == TimeUnit::Milli) return 1'000;
  return unit == TimeUnit::Micro ? 1'000'000 : 1'000'000'000;
}

struct Field;

/// A SQL type. Cheap to copy.
class Type {
 public:
  static constexpr int max_decimal_precision = 38;

  /// For types without parameters, and for times and timestamps in microseconds.
  Type(TypeId id = TypeId::Null) : id_(id) {}  // NOLINT(google-explicit-constructor)
  /// `id` is Time, Timestamp or TimestampTz.
  Type(TypeId id, TimeUnit unit) : id_(id), unit_(unit) {}
  static Type decimal(int precision, int scale);
  static Type list(Type element);
  static Type map(Type key, Type value);
  static Type structure(std::vector<Field> fields);

  TypeId id() const { return id_; }
  TimeUnit unit() const { return unit_; }
  int precision() const { return precision_; }
  int scale() const { return scale_; }
  /// A struct's fields, or the single child of a list or map.
  std::span<const Field> fields() const;
  /// The type of a list's elements or a map's entries.
  const Type& element() const;

  bool is_signed_integer() const { return is_between(TypeId::Int8, TypeId::Int64); }
  bool is_unsigned_integer() const { return is_between(TypeId::UInt8, TypeId::UInt64); }
  bool is_integer() const { return is_between(TypeId::Int8, TypeId::UInt64); }
  bool is_floating() const { return is_between(TypeId::Float, TypeId::Double); }
  bool is_numeric() const { return is_between(TypeId::Int8, TypeId::Decimal); }
  bool is_timestamp() const { return is_between(TypeId::Timestamp, TypeId::TimestampTz); }
  /// Held as StringRef.
  bool is_string() const { return is_between(TypeId::Varchar, TypeId::Uuid); }
  /// Held as ListRef.
  bool is_list() const { return is_between(TypeId::List, TypeId::Map); }
  bool is_nested() const { return is_between(TypeId::List, TypeId::Struct); }

  /// The bytes of one value in a flat column.
  size_t width() const;
  /// As SQL spells it: BIGINT, DECIMAL(9,2), VARCHAR[].
  std::string name() const;

  bool operator==(const Type& other) const;

 private:
  bool is_between(TypeId first, TypeId last) const { return id_ >= first && id_ <= last; }

  TypeId id_;
  TimeUnit unit_ = TimeUnit::Micro;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
  std::shared_ptr<const std::vector<Field>> fields_;
};

struct Field {
  std::string name;
  Type type;

  bool operator==(const Field& other) const = default;
};

using Schema = std::vector<Field>;

}  // namespace riffle
