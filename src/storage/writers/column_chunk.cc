#include "storage/writers/column_chunk.h"

#include <arrow/io/memory.h>
#include <parquet/column_writer.h>

#include <algorithm>
#include <bitset>
#include <limits>
#include <optional>

#include "base/arrow_status.h"
#include "storage/writers/encoder.h"

namespace riffle {
namespace {

// To fetch one row, a reader decompresses its page and the dictionary, so both stay small.
constexpr size_t page_rows = 8192;
constexpr size_t page_bytes = 64 << 10;
constexpr size_t dictionary_bytes = 128 << 10;

/// Whether values repeat enough, and the distinct ones are small enough. Deciding beforehand means
/// that no chunk has a full dictionary and then gives up on it.
template <class Hash, class SizeOf>
bool suits_dictionary(size_t count, const Hash& hash, const SizeOf& size_of) {
  constexpr int bits = 18;
  std::bitset<1 << bits> seen;
  size_t distinct = 0;
  size_t bytes = 0;
  for (size_t index = 0; index < count; ++index) {
    const uint64_t slot = hash(index) * 0x9E3779B97F4A7C15 >> (64 - bits);
    if (seen[slot]) continue;
    seen[slot] = true;
    bytes += size_of(index);
    if (++distinct > count / 4 || bytes > dictionary_bytes) return false;
  }
  return count > 0;
}

bool suits_dictionary(const Column& values) {
  const Type& type = values.type();
  if (type.id() == TypeId::Boolean) return false;
  if (type.is_string()) {
    const auto* cells = values.cells<StringRef>();
    const auto hash = [&](size_t at) -> uint64_t {
      const StringRef& cell = cells[at];
      if (!cell.is_inline()) return std::hash<std::string_view>()(cell.view());
      return cell.word(0) ^ std::rotl(cell.word(1) * 0xD6E8FEB86659FD93, 29);
    };
    return suits_dictionary(values.size(), hash, [&](size_t at) { return cells[at].size() + 4; });
  }
  const size_t width = type.width();
  const auto* cells = values.cells<uint8_t>();
  const uint64_t mask = width < 8 ? (uint64_t{1} << 8 * width) - 1 : ~uint64_t{0};
  const auto hash = [&](size_t at) {
    std::array<uint64_t, 2> words{};
    std::memcpy(words.data(), cells + (at * width), sizeof words);
    const uint64_t word = (words[0] & mask) ^ (width > 8 ? std::rotl(words[1], 17) : 0);
    return word ^ (word >> 32);
  };
  return suits_dictionary(values.size(), hash, [&](size_t) { return std::max<size_t>(width, 4); });
}

template <class From, class Convert>
Buffer converted(const Column& values, const Convert& convert) {
  using To = decltype(convert(std::declval<const From&>()));
  const Buffer out = Buffer::of<To>(values.size());
  const From* cells = values.cells<From>();
  std::transform(cells, cells + values.size(), out.data<To>(), convert);
  return out;
}

template <class To>
Buffer resized_integers(const Column& values) {
  if (values.type().width() == sizeof(To) || values.size() == 0) return values.cell_buffer();
  const auto resize = [](auto number) { return static_cast<To>(number); };
  switch (values.type().id()) {
    case TypeId::Int8:
      return converted<int8_t>(values, resize);
    case TypeId::Int16:
      return converted<int16_t>(values, resize);
    case TypeId::UInt8:
      return converted<uint8_t>(values, resize);
    case TypeId::UInt16:
      return converted<uint16_t>(values, resize);
    case TypeId::Decimal:
      return converted<Int128>(values, resize);
    default:
      return converted<int64_t>(values, resize);
  }
}

std::array<uint32_t, 3> parquet_interval(const Interval& interval) {
  const int64_t millis = interval.micros / 1000;
  if (std::min<int64_t>({interval.months, interval.days, interval.micros}) < 0 ||
      interval.micros % 1000 != 0 || millis > std::numeric_limits<uint32_t>::max()) {
    throw user_error(
        "a Parquet INTERVAL has no negative part, and holds whole milliseconds up to 1193 hours; "
        "cast this one to VARCHAR, or write Arrow");
  }
  return {static_cast<uint32_t>(interval.months), static_cast<uint32_t>(interval.days),
          static_cast<uint32_t>(millis)};
}

std::array<uint64_t, 2> big_endian(Int128 number) {
  return {__builtin_bswap64(static_cast<uint64_t>(number >> 64)),
          __builtin_bswap64(static_cast<uint64_t>(number))};
}

const uint8_t* bytes_of(const StringRef& cell) {
  return reinterpret_cast<const uint8_t*>(cell.data());
}

/// Gives a writer its values a page at a time.
class PageFeeder {
 public:
  PageFeeder(parquet::ColumnWriter& writer, const Levels& levels, const Column& values,
             bool is_coded)
      : writer_(writer), levels_(levels), values_(values), is_coded_(is_coded) {}

  void feed() {
    switch (writer_.type()) {
      case parquet::Type::BOOLEAN:
        return feed<parquet::BooleanType>(values_.cell_buffer());
      case parquet::Type::INT32:
        return feed<parquet::Int32Type>(resized_integers<int32_t>(values_));
      case parquet::Type::INT64:
        return feed<parquet::Int64Type>(resized_integers<int64_t>(values_));
      case parquet::Type::FLOAT:
        return feed<parquet::FloatType>(values_.cell_buffer());
      case parquet::Type::DOUBLE:
        return feed<parquet::DoubleType>(values_.cell_buffer());
      case parquet::Type::BYTE_ARRAY:
        return feed<parquet::ByteArrayType>(converted<StringRef>(
            values_,
            [](const StringRef& cell) { return parquet::ByteArray(cell.size(), bytes_of(cell)); }));
      default:
        return feed_fixed_length();
    }
  }

 private:
  void feed_fixed_length() {
    if (values_.type().id() == TypeId::Uuid) {
      return feed<parquet::FLBAType>(converted<StringRef>(
          values_, [](const StringRef& cell) { return parquet::FLBA(bytes_of(cell)); }));
    }
    const Buffer bytes = values_.type().id() == TypeId::Interval
                             ? converted<Interval>(values_, parquet_interval)
                             : converted<Int128>(values_, big_endian);
    const auto length = static_cast<size_t>(writer_.descr()->type_length());
    const Buffer pointers = Buffer::of<parquet::FLBA>(values_.size());
    for (size_t index = 0; index < values_.size(); ++index) {
      pointers.data<parquet::FLBA>()[index].ptr = bytes.data() + (index * length);
    }
    feed<parquet::FLBAType>(pointers);
  }

  /// A number of entries, and of the values among them.
  struct Place {
    size_t entry = 0;
    size_t value = 0;
  };

  Place end_of_page(Place at) const {
    const int16_t* definition = levels_.definition.data<int16_t>();
    const int16_t* repetition = levels_.repetition.data<int16_t>();
    const bool has_text = values_.type().is_string() && !is_coded_;
    const size_t width = is_coded_ ? 2 : values_.type().width();
    size_t rows = 0;
    for (size_t bytes = 0; at.entry < levels_.entries; ++at.entry) {
      if (repetition == nullptr || repetition[at.entry] == 0) {
        if (rows++ == page_rows || bytes >= page_bytes) break;
      }
      if (definition[at.entry] != levels_.present) continue;
      bytes += has_text ? values_.cells<StringRef>()[at.value].size() + 4 : width;
      ++at.value;
    }
    return at;
  }

  template <class Physical>
  void feed(const Buffer& values) {
    auto& writer = static_cast<parquet::TypedColumnWriter<Physical>&>(writer_);
    for (Place at; at.entry < levels_.entries;) {
      const Place end = end_of_page(at);
      writer.WriteBatch(
          static_cast<int64_t>(end.entry - at.entry), levels_.definition.data<int16_t>() + at.entry,
          levels_.repetition ? levels_.repetition.data<int16_t>() + at.entry : nullptr,
          values.data<typename Physical::c_type>() + at.value);
      at = end;
    }
  }

  parquet::ColumnWriter& writer_;
  const Levels& levels_;
  const Column& values_;
  bool is_coded_;
};

}  // namespace

parquet::WriterProperties::Builder writer_properties(const CopySpec& spec) {
  parquet::WriterProperties::Builder builder;
  builder.compression(codec_type(spec))
      ->enable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None);
  return builder;
}

ColumnChunk encode_chunk(const parquet::ColumnDescriptor& leaf, const Levels& levels,
                         const Column& values, const CopySpec& spec) {
  constexpr int64_t unlimited = std::numeric_limits<int32_t>::max();
  const bool is_coded = suits_dictionary(values);
  parquet::WriterProperties::Builder builder = writer_properties(spec);
  if (!is_coded) builder.disable_dictionary();
  builder.dictionary_pagesize_limit(unlimited);
  // Arrow ends a page after any batch that fills it, so with a size of 1 each batch is a page.
  // Within lists it also looks before a batch's last row, where the page could still be empty.
  builder.write_batch_size(unlimited)->data_pagesize(levels.lists > 0 ? page_bytes / 2 : 1);
  const std::shared_ptr<parquet::WriterProperties> properties = builder.build();

  ColumnChunk chunk{.metadata = parquet::ColumnChunkMetaDataBuilder::Make(properties, &leaf)};
  const auto column_index = parquet::ColumnIndexBuilder::Make(&leaf);
  const auto offset_index = parquet::OffsetIndexBuilder::Make();
  const auto pages = check(arrow::io::BufferOutputStream::Create());
  const arrow::util::CodecOptions codec(
      spec.compression_level.value_or(arrow::util::kUseDefaultCompressionLevel));
  const auto writer = parquet::ColumnWriter::Make(
      chunk.metadata.get(),
      parquet::PageWriter::Open(pages, codec_type(spec), chunk.metadata.get(), -1, -1,
                                arrow::default_memory_pool(), false, nullptr, nullptr, false,
                                column_index.get(), offset_index.get(), codec),
      properties.get());
  PageFeeder(*writer, levels, values, is_coded).feed();
  writer->Close();

  chunk.rows = writer->rows_written();
  chunk.pages = check(pages->Finish());
  chunk.page_locations = offset_index->Build()->page_locations();
  const auto index = check(arrow::io::BufferOutputStream::Create(0));
  column_index->WriteTo(index.get());
  chunk.column_index = check(index->Finish());
  chunk.memory = Reservation(static_cast<size_t>(chunk.pages->capacity()));
  return chunk;
}

}  // namespace riffle
