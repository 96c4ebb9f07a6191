#include "storage/parquet/statistics.h"

#include <parquet/exception.h>
#include <parquet/metadata.h>
#include <parquet/page_index.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <array>

namespace riffle {
namespace {

bool is_byte_array(const parquet::ColumnDescriptor& column) {
  return column.physical_type() == parquet::Type::BYTE_ARRAY ||
         column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY;
}

/// Arrow's writer went by the name parquet-cpp until version 4.
bool is_arrow_before(const parquet::ApplicationVersion& writer, int major) {
  return writer.application_ == "parquet-cpp" ||
         (writer.application_ == "parquet-cpp-arrow" && writer.version.major < major);
}

/// Whether the type has an order in the format that its conversion is sure to keep.
bool is_ordered(const Leaf& leaf) {
  return leaf.conversion != Conversion::Int96 && leaf.conversion != Conversion::Interval &&
         leaf.conversion != Conversion::WideDecimal &&
         leaf.descriptor->sort_order() != parquet::SortOrder::UNKNOWN;
}

Value number_in(const Type& type, const uint8_t* cell) {
  return visit_number(type, [&]<class T>() {
    if constexpr (std::is_floating_point_v<T>) {
      return Value::real(type, load<T>(cell));
    } else {
      return Value::integer(type, load<T>(cell));
    }
  });
}

}  // namespace

StatisticsJudge::StatisticsJudge(const Leaf& leaf, const parquet::ApplicationVersion& writer)
    : leaf_(leaf),
      legacy_order_is_right_(!is_byte_array(*leaf.descriptor) && !leaf.type.is_unsigned_integer()),
      declares_order_(leaf.descriptor->column_order().get_order() ==
                      parquet::ColumnOrder::TYPE_DEFINED_ORDER),
      trusts_ranges_(is_ordered(leaf)) {
  if (!is_byte_array(*leaf.descriptor)) return;
  // PARQUET-251: the bounds were taken from buffers that had since been reused.
  if (writer.VersionLt(parquet::ApplicationVersion::PARQUET_251_FIXED_VERSION())) {
    trusts_ranges_ = false;
  }
  // PARQUET-1655: decimals were compared byte by byte.
  if (leaf.conversion == Conversion::Decimal && is_arrow_before(writer, 4)) trusts_ranges_ = false;
  // ARROW-11634 and ARROW-12513: strings written from dictionary arrays got wrong statistics.
  if (leaf.has_lengths() && is_arrow_before(writer, 6)) {
    trusts_ranges_ = false;
    trusts_null_counts_ = false;
  }
}

std::optional<Value> StatisticsJudge::decode(std::string_view bytes) const {
  const Type& type = leaf_.type;
  if (type.is_string()) {
    if (type.id() == TypeId::Uuid && bytes.size() != leaf_.stored_width) return std::nullopt;
    return Value::string(type, std::string(bytes));
  }
  const size_t width = leaf_.has_lengths() ? bytes.size() : std::max(leaf_.stored_width, 1U);
  if (bytes.size() != width || width == 0 || width > sizeof(Int128)) return std::nullopt;
  std::array<uint8_t, Buffer::padding> stored{};
  alignas(Int128) std::array<uint8_t, Buffer::padding> cell{};
  std::memcpy(stored.data(), bytes.data(), width);
  if (leaf_.has_lengths()) {
    convert_decimal(leaf_, {stored.data(), width}, cell.data());
  } else {
    convert_values(leaf_, stored.data(), {.count = 1}, cell.data());
  }
  Value value = number_in(type, cell.data());
  // A number outside its narrow type wraps around when it is read, which upsets the order.
  const bool is_narrowed = type.width() < leaf_.stored_width && type.is_integer();
  if (is_narrowed && value.as_integer() != load<int32_t>(stored.data())) return std::nullopt;
  if (value.is_nan()) return std::nullopt;
  return value;
}

void StatisticsJudge::set_range(const RawStatistics& raw, Bounds& bounds) const {
  if (!trusts_ranges_ || !raw.min || !raw.max) return;
  // A shortened string still bounds its column, but a shortened number is another number.
  if (raw.is_truncated && !leaf_.type.is_string()) return;
  const bool order_is_right = legacy_order_is_right_ || (declares_order_ && !raw.is_legacy);
  if (!order_is_right && *raw.min != *raw.max) return;
  std::optional<Value> min = decode(*raw.min);
  std::optional<Value> max = decode(*raw.max);
  // A writer that got one end wrong, say by comparing with NaN, is not believed about the other.
  if (!min || !max || compare(*min, *max) > 0) return;
  if (leaf_.type.is_floating()) {
    if (min->as_real() == 0) min = Value::real(leaf_.type, -0.0);
    if (max->as_real() == 0) max = Value::real(leaf_.type, 0.0);
  }
  bounds.min = std::move(min);
  bounds.max = std::move(max);
}

SafeStatistics StatisticsJudge::judge(const RawStatistics& raw, uint64_t rows) const {
  SafeStatistics safe;
  if (leaf_.present_level == 0) {
    safe.null_count = 0;
  } else if (raw.null_count && trusts_null_counts_) {
    const auto nulls = static_cast<uint64_t>(*raw.null_count);
    const bool claims_a_value = raw.max && !raw.max->empty();
    if (nulls < rows || (nulls == rows && !claims_a_value)) safe.null_count = nulls;
  }
  if (safe.null_count == rows) {
    safe.bounds = Bounds::exactly(Value(leaf_.type));
    return safe;
  }
  safe.bounds.may_be_null = safe.null_count != 0;
  // Writers leave NaN out of the range, and do not say whether they did.
  safe.bounds.may_be_nan = leaf_.type.is_floating();
  set_range(raw, safe.bounds);
  return safe;
}

SafeStatistics StatisticsJudge::judge_chunk(const parquet::ColumnChunkMetaData& chunk,
                                            uint64_t rows) const {
  const std::shared_ptr<parquet::EncodedStatistics> claimed = chunk.encoded_statistics();
  if (!claimed) return judge({}, rows);
  RawStatistics raw;
  if (claimed->has_min) raw.min = claimed->min();
  if (claimed->has_max) raw.max = claimed->max();
  if (claimed->has_null_count) raw.null_count = claimed->null_count;
  raw.is_truncated = claimed->is_min_value_exact == false || claimed->is_max_value_exact == false;
  if (!legacy_order_is_right_ && declares_order_) {
    // Only the typed statistics tell which fields were set: given an order, they skip the old ones.
    try {
      raw.is_legacy = !chunk.statistics()->HasMinMax();
    } catch (const parquet::ParquetException&) {
      raw.is_legacy = true;
    }
  }
  SafeStatistics safe = judge(raw, rows);
  // Writers shorten strings without saying so, and NaN lies above the range of a floating type.
  const bool vouches = claimed->is_min_value_exact == true && claimed->is_max_value_exact == true;
  safe.is_exact =
      safe.bounds.min && !leaf_.type.is_floating() && (vouches || !leaf_.type.is_string());
  return safe;
}

bool StatisticsJudge::judge_index(Bytes column_index, std::span<PageBounds> pages) const {
  std::unique_ptr<parquet::ColumnIndex> index;
  try {
    index = parquet::ColumnIndex::Make(*leaf_.descriptor, column_index.data(),
                                       static_cast<uint32_t>(column_index.size()),
                                       parquet::default_reader_properties());
  } catch (const parquet::ParquetException&) {
    return false;
  }
  if (!index || index->null_pages().size() != pages.size()) return false;
  for (size_t page = 0; page < pages.size(); ++page) {
    RawStatistics raw;
    // Some writers flag every page that lacks statistics as all NULL, so only the count proves it.
    if (!index->null_pages()[page]) {
      raw.min = index->encoded_min_values()[page];
      raw.max = index->encoded_max_values()[page];
    }
    if (index->has_null_counts()) raw.null_count = index->null_counts()[page];
    pages[page].bounds = judge(raw, pages[page].rows.size()).bounds;
  }
  return true;
}

void inherit(Bounds& page, const Bounds& chunk) {
  page.may_be_ordinary &= chunk.may_be_ordinary;
  page.may_be_null &= chunk.may_be_null;
  page.may_be_nan &= chunk.may_be_nan;
  if (!page.may_be_ordinary) return;
  if (!page.min) page.min = chunk.min;
  if (!page.max) page.max = chunk.max;
}

}  // namespace riffle
