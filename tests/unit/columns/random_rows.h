#pragma once

#include <limits>
#include <random>

#include "columns/builder.h"
#include "columns/gather.h"
#include "columns/ordering.h"

namespace riffle {

/// Seeded tables of every type and encoding, with many ties, NULLs and extreme values.
class RandomRows {
 public:
  explicit RandomRows(uint64_t seed) : engine_(seed) {}

  size_t below(size_t limit) { return engine_() % limit; }

  /// One to three random columns, and then each row's number.
  Batch table(size_t rows) {
    Batch batch{.rows = rows};
    for (size_t count = 1 + below(3); count > 0; --count) batch.columns.push_back(column(rows));
    std::vector<Value> numbers;
    numbers.reserve(rows);
    for (size_t row = 0; row < rows; ++row) numbers.push_back(Value::bigint(row));
    batch.columns.push_back(column_of(TypeId::Int64, numbers));
    return batch;
  }

  /// By every column but the last.
  Ordering ordering(const Batch& table) {
    Ordering keys;
    while (keys.size() + 1 < table.columns.size()) {
      keys.push_back({keys.size(), {.descending = below(2) == 0, .nulls_first = below(2) == 0}});
    }
    return keys;
  }

  Column column(size_t rows) {
    const std::vector<Type> types = {
        TypeId::Int8,
        TypeId::UInt16,
        TypeId::Int32,
        TypeId::Int64,
        TypeId::UInt64,
        TypeId::Float,
        TypeId::Double,
        Type::decimal(38, 0),
        TypeId::Interval,
        TypeId::Varchar,
        TypeId::Varchar,
        Type::list(TypeId::Varchar),
        Type::structure({{"a", TypeId::Int8}, {"b", Type::list(TypeId::Double)}})};
    const Type& type = types[below(types.size())];
    const bool has_nulls = below(2) == 0;
    std::vector<Value> entries(1 + below(below(2) == 0 ? 6 : 400));
    for (Value& entry : entries) entry = has_nulls && below(5) == 0 ? Value(type) : value(type);
    const Buffer codes = Buffer::of<uint32_t>(rows);
    for (uint32_t& code : codes.span<uint32_t>()) code = below(entries.size());
    const Column coded =
        Column::coded(std::make_shared<const Column>(column_of(type, entries)), rows, codes);
    if (below(10) == 0) return Column::constant(entries[0], rows);
    return below(3) == 0 ? coded : coded.flattened();
  }

 private:
  Value value(const Type& type) {
    const auto number = static_cast<int64_t>(engine_()) >> below(64);
    if (type.is_nested()) {
      std::vector<Value> parts;
      for (size_t i = 0, size = type.is_list() ? below(3) : 2; i < size; ++i) {
        const Type& part = type.fields()[type.is_list() ? 0 : i].type;
        parts.push_back(below(5) == 0 ? Value(part) : value(part));
      }
      return Value::nested(type, parts);
    }
    if (type.is_string()) {
      std::string bytes(7 * below(4), 'x');
      for (size_t size = below(12); size > 0; --size) bytes += "\0x\xff"[below(3)];
      return Value::string(type, bytes);
    }
    if (type.is_floating()) {
      const double infinity = std::numeric_limits<double>::infinity();
      const double nan = std::numeric_limits<double>::quiet_NaN();
      const std::array special = {0.0, -0.0, infinity, -infinity, nan, -nan};
      return Value::real(type, below(3) == 0 ? special[below(6)] : static_cast<float>(number) / 8);
    }
    if (type.id() == TypeId::Interval) {
      return Value::interval({.months = static_cast<int32_t>(below(2)),
                              .days = static_cast<int32_t>(30 * below(2)),
                              .micros = number});
    }
    return Value::integer(type,
                          Int128{number} * (type.id() == TypeId::Decimal ? number / 3 - 9 : 1));
  }

  std::mt19937_64 engine_;
};

/// Every row as values, which any two encodings of the same rows share.
inline std::vector<Key> values_of(const Batch& batch) {
  std::vector<Key> rows(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) {
    for (const Column& column : batch.columns) rows[row].push_back(column.value(row));
  }
  return rows;
}

/// The row numbers of a RandomRows table.
inline std::vector<int64_t> numbers_of(const Batch& batch) {
  const Column numbers = batch.columns.back().flattened();
  return {numbers.cells<int64_t>(), numbers.cells<int64_t>() + batch.rows};
}

/// The row numbers in the order that a plain stable sort of the rows' values gives.
inline std::vector<int64_t> expected_order(const Batch& batch, const Ordering& ordering) {
  std::vector<int64_t> order = numbers_of(batch);
  std::vector<Key> keys;
  keys.reserve(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) keys.push_back(key_of(batch, row, ordering));
  std::ranges::stable_sort(
      order, [&](int64_t a, int64_t b) { return compare(keys[a], keys[b], ordering) < 0; });
  return order;
}

}  // namespace riffle
