#include "columns/arrow_import.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include <limits>

#include "base/arrow_status.h"
#include "columns/builder.h"
#include "columns/gather.h"

namespace riffle {
namespace {

using ArrowId = arrow::Type;

template <class Derived, class Base>
const Derived& as(const Base& base) {
  return static_cast<const Derived&>(base);
}

TimeUnit unit_of(arrow::TimeUnit::type unit) {
  if (unit == arrow::TimeUnit::NANO) return TimeUnit::Nano;
  return unit == arrow::TimeUnit::MICRO ? TimeUnit::Micro : TimeUnit::Milli;
}

Type decimal_type(const arrow::DecimalType& type) {
  const int64_t scale = std::max(type.scale(), 0);
  const int64_t digits = scale + std::max<int64_t>(int64_t{type.precision()} - type.scale(), 0);
  if (digits > Type::max_decimal_precision) return TypeId::Double;
  return Type::decimal(static_cast<int>(digits), static_cast<int>(scale));
}

Schema fields_of(const arrow::FieldVector& fields) {
  Schema result;
  for (const auto& field : fields) {
    try {
      result.push_back({field->name(), from_arrow(*field->type())});
    } catch (const Error& error) {
      throw user_error("column \"{}\": {}", field->name(), error.what());
    }
  }
  return result;
}

size_t size_of(const arrow::Array& array) { return static_cast<size_t>(array.length()); }

uint32_t narrow_count(int64_t count) {
  if (count > std::numeric_limits<uint32_t>::max()) {
    throw resource_error("an Arrow value or batch has over 2^32 bytes or elements; split it");
  }
  return static_cast<uint32_t>(count);
}

[[noreturn]] void throw_out_of_range(const arrow::Array& source, int64_t value) {
  throw user_error("{} is out of range for the Arrow type {}", value, source.type()->ToString());
}

Buffer validity_of(const arrow::Array& array) {
  if (array.null_count() == 0) return {};
  Buffer validity = Buffer::allocate(size_of(array));
  const uint8_t* bits = array.null_bitmap_data();
  const auto offset = static_cast<uint64_t>(array.offset());
  uint8_t* bytes = validity.data();
  for (size_t row = 0; row < validity.size(); ++row) {
    bytes[row] = arrow::bit_util::GetBit(bits, offset + row) ? 1 : 0;
  }
  return validity;
}

/// Calls `cell_at` only for rows that are not NULL, since Arrow lets the others hold anything.
template <class CellAt>
Buffer cells_of(const arrow::Array& array, const Buffer& validity, const CellAt& cell_at) {
  using T = decltype(cell_at(int64_t{}));
  Buffer buffer = Buffer::of<T>(size_of(array));
  T* cells = buffer.data<T>();
  const uint8_t* valid = validity.data();
  for (int64_t row = 0; row < array.length(); ++row) {
    cells[row] = valid == nullptr || valid[row] != 0 ? cell_at(row) : T{};
  }
  return buffer;
}

template <class CellAt>
Column convert(const arrow::Array& array, const Type& type, const CellAt& cell_at) {
  const Buffer validity = validity_of(array);
  return Column::flat(type, size_of(array), cells_of(array, validity, cell_at), validity);
}

template <class T>
T raw(const arrow::Array& array, int64_t row) {
  return array.data()->GetValues<T>(1)[row];
}

/// For types that Arrow lays out as we do.
Column copy_cells(const arrow::Array& array, const Type& type) {
  const Buffer cells = Buffer::allocate(size_of(array) * type.width());
  const int64_t offset = array.offset() * static_cast<int64_t>(type.width());
  std::copy_n(array.data()->GetValues<uint8_t>(1, offset), cells.size(), cells.data());
  return Column::flat(type, size_of(array), cells, validity_of(array));
}

template <class Array>
Column import_strings(const arrow::Array& array, const Type& type) {
  StringArena arena;
  const Buffer validity = validity_of(array);
  const Buffer cells = cells_of(array, validity, [&](int64_t row) {
    const std::string_view bytes = as<Array>(array).GetView(row);
    return arena.copy(bytes.substr(0, narrow_count(std::ssize(bytes))));
  });
  return Column::flat(type, size_of(array), cells, validity, arena.heap());
}

template <class Decimal>
Column import_decimals(const arrow::Array& array, const Type& type) {
  const auto& bytes = as<arrow::FixedSizeBinaryArray>(array);
  const int scale = as<arrow::DecimalType>(*array.type()).scale();
  if (type.id() == TypeId::Double) {
    return convert(array, type,
                   [&](int64_t row) { return Decimal(bytes.GetValue(row)).ToDouble(scale); });
  }
  UInt128 factor = 1;
  for (int zeros = scale; zeros < 0; ++zeros) factor *= 10;
  constexpr size_t width = std::min(sizeof(Decimal), sizeof(Int128));
  constexpr size_t unused_bits = 8 * (sizeof(Int128) - width);
  return convert(array, type, [&](int64_t row) {
    UInt128 low = 0;
    std::memcpy(&low, bytes.GetValue(row), width);
    const Int128 sign_extended = static_cast<Int128>(low << unused_bits) >> unused_bits;
    return static_cast<Int128>(static_cast<UInt128>(sign_extended) * factor);
  });
}

Column import_durations(const arrow::Array& array, const Type& type) {
  const arrow::TimeUnit::type unit = as<arrow::DurationType>(*array.type()).unit();
  const int64_t per_second = unit == arrow::TimeUnit::SECOND ? 1 : units_per_second(unit_of(unit));
  const int64_t per_day = per_second * 86'400;
  return convert(array, type, [&](int64_t row) {
    const auto count = raw<int64_t>(array, row);
    const int64_t days = count / per_day;
    if (days != static_cast<int32_t>(days)) throw_out_of_range(array, count);
    const auto micros = static_cast<int64_t>(Int128{count % per_day} * 1'000'000 / per_second);
    return Interval{.days = static_cast<int32_t>(days), .micros = micros};
  });
}

Column import_as(const arrow::Array& array, const Type& type);

template <class Array>
Column import_lists(const arrow::Array& array, const Type& type) {
  const auto& lists = as<Array>(array);
  const auto is_empty = [&](int64_t row) { return lists.value_length(row) == 0; };
  // A slice of lists still has all of its parent's elements.
  int64_t begin = lists.values()->length();
  int64_t end = 0;
  for (int64_t row = 0; row < lists.length(); ++row) {
    if (lists.IsNull(row) || is_empty(row)) continue;
    begin = std::min<int64_t>(begin, lists.value_offset(row));
    end = std::max(end, int64_t{lists.value_offset(row)} + lists.value_length(row));
  }
  begin = std::min(begin, end);
  const auto elements = lists.values()->Slice(begin, narrow_count(end - begin));
  const Buffer validity = validity_of(array);
  const Buffer cells = cells_of(array, validity, [&](int64_t row) {
    if (is_empty(row)) return ListRef{};
    return ListRef{.offset = static_cast<uint32_t>(lists.value_offset(row) - begin),
                   .size = static_cast<uint32_t>(lists.value_length(row))};
  });
  return Column::nested(type, size_of(array), cells, validity,
                        {import_as(*elements, type.element())});
}

Column import_structs(const arrow::StructArray& array, const Type& type) {
  std::vector<Column> children;
  for (const Field& field : type.fields()) {
    children.push_back(import_as(*array.field(static_cast<int>(children.size())), field.type));
  }
  return Column::nested(type, size_of(array), {}, validity_of(array), std::move(children));
}

Column import_dictionary(const arrow::DictionaryArray& array, const Type& type) {
  const uint32_t entries = narrow_count(array.dictionary()->length());
  std::vector<Column> parts = {import_as(*array.dictionary(), type)};
  if (array.null_count() > 0) parts.push_back(Column::constant(Value(type), 1));
  const Buffer codes = cells_of(array, {}, [&](int64_t row) {
    if (array.IsNull(row)) return entries;
    const int64_t code = array.GetValueIndex(row);
    if (code < 0 || code >= int64_t{entries}) throw_out_of_range(array, code);
    return static_cast<uint32_t>(code);
  });
  return Column::coded(std::make_shared<const Column>(concatenate(parts).flattened()),
                       size_of(array), codes);
}

Column import_runs(const arrow::RunEndEncodedArray& array, const Type& type) {
  const auto ends = check(array.LogicalRunEnds(arrow::default_memory_pool()));
  const Column run_ends = from_arrow(*ends);
  const RowList runs(size_of(array));
  visit_number(run_ends.type(), [&]<class T>() {
    uint32_t run = 0;
    for (size_t row = 0; row < runs.size(); ++row) {
      if (row == static_cast<size_t>(run_ends.cells<T>()[run])) ++run;
      runs[row] = run;
    }
  });
  return take(import_as(*array.LogicalValues(), type), runs);
}

/// `type` is that of the array, and also says how to name a map's entries.
Column import_as(const arrow::Array& array, const Type& type) {
  if (array.length() == 0) return column_of(type, {});
  switch (array.type_id()) {
    case ArrowId::NA:
      return Column::constant(Value(type), size_of(array));
    case ArrowId::BOOL:
      return convert(array, type, [&](int64_t row) {
        return static_cast<uint8_t>(as<arrow::BooleanArray>(array).Value(row));
      });
    case ArrowId::HALF_FLOAT:
      return convert(array, type, [&](int64_t row) {
        return arrow::util::Float16::FromBits(raw<uint16_t>(array, row)).ToFloat();
      });
    case ArrowId::DECIMAL32:
      return import_decimals<arrow::Decimal32>(array, type);
    case ArrowId::DECIMAL64:
      return import_decimals<arrow::Decimal64>(array, type);
    case ArrowId::DECIMAL128:
      return import_decimals<arrow::Decimal128>(array, type);
    case ArrowId::DECIMAL256:
      return import_decimals<arrow::Decimal256>(array, type);
    case ArrowId::DATE64:
      return convert(array, type, [&](int64_t row) {
        constexpr int64_t per_day = 86'400'000;
        const auto millis = raw<int64_t>(array, row);
        const int64_t days = millis / per_day - (millis % per_day < 0 ? 1 : 0);
        if (days != static_cast<int32_t>(days)) throw_out_of_range(array, millis);
        return static_cast<int32_t>(days);
      });
    case ArrowId::TIME32: {
      const bool in_seconds = as<arrow::TimeType>(*array.type()).unit() == arrow::TimeUnit::SECOND;
      const int64_t factor = in_seconds ? 1000 : 1;
      return convert(array, type, [&](int64_t row) { return raw<int32_t>(array, row) * factor; });
    }
    case ArrowId::TIMESTAMP:
      if (as<arrow::TimestampType>(*array.type()).unit() != arrow::TimeUnit::SECOND) {
        return copy_cells(array, type);
      }
      return convert(array, type, [&](int64_t row) {
        const auto seconds = raw<int64_t>(array, row);
        int64_t millis = 0;
        if (__builtin_mul_overflow(seconds, 1000, &millis)) throw_out_of_range(array, seconds);
        return millis;
      });
    case ArrowId::DURATION:
      return import_durations(array, type);
    case ArrowId::INTERVAL_MONTHS:
      return convert(array, type,
                     [&](int64_t row) { return Interval{.months = raw<int32_t>(array, row)}; });
    case ArrowId::INTERVAL_DAY_TIME:
      return convert(array, type, [&](int64_t row) {
        const auto value = as<arrow::DayTimeIntervalArray>(array).Value(row);
        return Interval{.days = value.days, .micros = int64_t{value.milliseconds} * 1000};
      });
    case ArrowId::INTERVAL_MONTH_DAY_NANO:
      return convert(array, type, [&](int64_t row) {
        const auto value = as<arrow::MonthDayNanoIntervalArray>(array).Value(row);
        return Interval{value.months, value.days, value.nanoseconds / 1000};
      });
    case ArrowId::STRING:
    case ArrowId::BINARY:
      return import_strings<arrow::BinaryArray>(array, type);
    case ArrowId::LARGE_STRING:
    case ArrowId::LARGE_BINARY:
      return import_strings<arrow::LargeBinaryArray>(array, type);
    case ArrowId::STRING_VIEW:
    case ArrowId::BINARY_VIEW:
      return import_strings<arrow::BinaryViewArray>(array, type);
    case ArrowId::FIXED_SIZE_BINARY:
      return import_strings<arrow::FixedSizeBinaryArray>(array, type);
    case ArrowId::LIST:
    case ArrowId::MAP:
      return import_lists<arrow::ListArray>(array, type);
    case ArrowId::LARGE_LIST:
      return import_lists<arrow::LargeListArray>(array, type);
    case ArrowId::LIST_VIEW:
      return import_lists<arrow::ListViewArray>(array, type);
    case ArrowId::LARGE_LIST_VIEW:
      return import_lists<arrow::LargeListViewArray>(array, type);
    case ArrowId::FIXED_SIZE_LIST:
      return import_lists<arrow::FixedSizeListArray>(array, type);
    case ArrowId::STRUCT:
      return import_structs(as<arrow::StructArray>(array), type);
    case ArrowId::DICTIONARY:
      return import_dictionary(as<arrow::DictionaryArray>(array), type);
    case ArrowId::RUN_END_ENCODED:
      return import_runs(as<arrow::RunEndEncodedArray>(array), type);
    case ArrowId::EXTENSION:
      return import_as(*as<arrow::ExtensionArray>(array).storage(), type);
    default:
      return copy_cells(array, type);
  }
}

}  // namespace

Type from_arrow(const arrow::DataType& type) {
  switch (type.id()) {
    case ArrowId::NA:
      return TypeId::Null;
    case ArrowId::BOOL:
      return TypeId::Boolean;
    case ArrowId::INT8:
      return TypeId::Int8;
    case ArrowId::INT16:
      return TypeId::Int16;
    case ArrowId::INT32:
      return TypeId::Int32;
    case ArrowId::INT64:
      return TypeId::Int64;
    case ArrowId::UINT8:
      return TypeId::UInt8;
    case ArrowId::UINT16:
      return TypeId::UInt16;
    case ArrowId::UINT32:
      return TypeId::UInt32;
    case ArrowId::UINT64:
      return TypeId::UInt64;
    case ArrowId::HALF_FLOAT:
    case ArrowId::FLOAT:
      return TypeId::Float;
    case ArrowId::DOUBLE:
      return TypeId::Double;
    case ArrowId::DECIMAL32:
    case ArrowId::DECIMAL64:
    case ArrowId::DECIMAL128:
    case ArrowId::DECIMAL256:
      return decimal_type(as<arrow::DecimalType>(type));
    case ArrowId::DATE32:
    case ArrowId::DATE64:
      return TypeId::Date;
    case ArrowId::TIME32:
    case ArrowId::TIME64:
      return {TypeId::Time, unit_of(as<arrow::TimeType>(type).unit())};
    case ArrowId::TIMESTAMP: {
      const auto& timestamp = as<arrow::TimestampType>(type);
      return {timestamp.timezone().empty() ? TypeId::Timestamp : TypeId::TimestampTz,
              unit_of(timestamp.unit())};
    }
    case ArrowId::DURATION:
    case ArrowId::INTERVAL_MONTHS:
    case ArrowId::INTERVAL_DAY_TIME:
    case ArrowId::INTERVAL_MONTH_DAY_NANO:
      return TypeId::Interval;
    case ArrowId::STRING:
    case ArrowId::LARGE_STRING:
    case ArrowId::STRING_VIEW:
      return TypeId::Varchar;
    case ArrowId::BINARY:
    case ArrowId::LARGE_BINARY:
    case ArrowId::BINARY_VIEW:
    case ArrowId::FIXED_SIZE_BINARY:
      return TypeId::Blob;
    case ArrowId::LIST:
    case ArrowId::LARGE_LIST:
    case ArrowId::LIST_VIEW:
    case ArrowId::LARGE_LIST_VIEW:
    case ArrowId::FIXED_SIZE_LIST:
      return Type::list(from_arrow(*type.field(0)->type()));
    case ArrowId::MAP: {
      const auto& map = as<arrow::MapType>(type);
      return Type::map(from_arrow(*map.key_type()), from_arrow(*map.item_type()));
    }
    case ArrowId::STRUCT:
      return Type::structure(fields_of(type.fields()));
    case ArrowId::DICTIONARY:
      return from_arrow(*as<arrow::DictionaryType>(type).value_type());
    case ArrowId::RUN_END_ENCODED:
      return from_arrow(*as<arrow::RunEndEncodedType>(type).value_type());
    case ArrowId::EXTENSION: {
      const auto& extension = as<arrow::ExtensionType>(type);
      if (extension.extension_name() == "arrow.uuid") return TypeId::Uuid;
      return from_arrow(*extension.storage_type());
    }
    default:
      throw user_error("the Arrow type {} has no SQL type; cast it or leave it out",
                       type.ToString());
  }
}

Schema from_arrow(const arrow::Schema& schema) { return fields_of(schema.fields()); }

Column from_arrow(const arrow::Array& array) { return import_as(array, from_arrow(*array.type())); }

Batch from_arrow(const arrow::RecordBatch& batch) {
  Batch result{.rows = static_cast<size_t>(batch.num_rows())};
  for (const auto& column : batch.columns()) result.columns.push_back(from_arrow(*column));
  return result;
}

Value from_arrow(const arrow::Scalar& scalar) {
  const Type type = from_arrow(*scalar.type);
  if (!scalar.is_valid) return Value(type);
  if (scalar.type->id() == ArrowId::EXTENSION) {
    const arrow::Scalar& storage = *as<arrow::ExtensionScalar>(scalar).value;
    return import_as(*check(arrow::MakeArrayFromScalar(storage, 1)), type).value(0);
  }
  return import_as(*check(arrow::MakeArrayFromScalar(scalar, 1)), type).value(0);
}

}  // namespace riffle
