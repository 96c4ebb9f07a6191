// Arrow's file writer takes one row group at a time, with one choice of encodings for the whole
// file, and no INTERVAL. So its column writers encode each chunk apart, and this puts them
// together.

#include <arrow/io/memory.h>
#include <parquet/file_writer.h>
#include <parquet/statistics.h>

#include <map>
#include <utility>

#include "base/arrow_status.h"
#include "columns/gather.h"
#include "storage/writers/column_chunk.h"
#include "storage/writers/encoder.h"
#include "storage/writers/output_file.h"

namespace riffle {
namespace {

/// The leaves of one column.
struct Chunks final : EncodedPart {
  std::vector<ColumnChunk> leaves;
};

std::string_view view_of(const arrow::Buffer& buffer) { return std::string_view(buffer); }

/// Describes `chunk`, now that it lies at `position`. Returns its size before compression.
int64_t describe(const ColumnChunk& chunk, int64_t position,
                 parquet::ColumnChunkMetaDataBuilder& placed) {
  static const parquet::ApplicationVersion version(parquet::DEFAULT_CREATED_BY);
  const auto source = parquet::ColumnChunkMetaData::Make(
      chunk.metadata->contents(), placed.descr(), parquet::default_reader_properties(), &version);
  if (source->is_stats_set()) {
    parquet::EncodedStatistics statistics = *source->encoded_statistics();
    statistics.set_is_signed(placed.descr()->sort_order() == parquet::SortOrder::SIGNED);
    placed.SetStatistics(statistics);
  }
  std::map<parquet::Encoding::type, int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, int32_t> data_pages;
  for (const auto& [type, encoding, count] : source->encoding_stats()) {
    (type == parquet::PageType::DICTIONARY_PAGE ? dictionary_pages : data_pages)[encoding] = count;
  }
  const bool is_coded = !dictionary_pages.empty();
  placed.Finish(source->num_values(), is_coded ? position : 0, -1,
                position + chunk.page_locations[0].offset, chunk.pages->size(),
                source->total_uncompressed_size(), is_coded, false, dictionary_pages, data_pages);
  return source->total_uncompressed_size();
}

class ParquetWriter final : public FileWriter {
 public:
  ParquetWriter(OutputFile& file, const parquet::SchemaDescriptor& schema,
                const std::shared_ptr<parquet::WriterProperties>& properties)
      : file_(file), footer_(parquet::FileMetaDataBuilder::Make(&schema, properties)) {
    file_.write("PAR1");
  }

  void write(const EncodedBlock& block) override {
    // Thrift's structs for a chunk, which the footer's builder keeps and then copies.
    constexpr size_t bytes_per_chunk = 1024;
    parquet::RowGroupMetaDataBuilder& group = *footer_->AppendRowGroup();
    const size_t number = locations_.offset_index_location.size();
    int64_t plain_bytes = 0;
    size_t kept_bytes = 0;
    for (const auto& part : block) {
      for (const ColumnChunk& chunk : dynamic_cast<const Chunks&>(*part).leaves) {
        const size_t indexed = column_indexes_.size() + offset_indexes_.size();
        locations_.column_index_location[number].push_back(
            add(*chunk.column_index, column_indexes_));
        locations_.offset_index_location[number].push_back(
            add(*offset_index(chunk), offset_indexes_));
        kept_bytes += bytes_per_chunk + column_indexes_.size() + offset_indexes_.size() - indexed;
        group.set_num_rows(chunk.rows);
        plain_bytes += describe(chunk, file_.size(), *group.NextColumnChunk());
        file_.write(view_of(*chunk.pages));
      }
    }
    group.Finish(plain_bytes);
    memory_.emplace_back(kept_bytes);
  }

  void finish() override {
    write_indexes(column_indexes_, locations_.column_index_location);
    write_indexes(offset_indexes_, locations_.offset_index_location);
    footer_->SetPageIndexLocation(locations_);
    parquet::WriteFileMetaData(*footer_->Finish(), &file_);
  }

 private:
  /// Of a chunk that is about to be written.
  std::shared_ptr<arrow::Buffer> offset_index(const ColumnChunk& chunk) const {
    const auto builder = parquet::OffsetIndexBuilder::Make();
    for (const parquet::PageLocation& page : chunk.page_locations) {
      builder->AddPage(page.offset, page.compressed_page_size, page.first_row_index);
    }
    builder->Finish(file_.size());
    const auto bytes = check(arrow::io::BufferOutputStream::Create(0));
    builder->WriteTo(bytes.get());
    return check(bytes->Finish());
  }

  /// Returns where in `indexes` it lies.
  static std::optional<parquet::IndexLocation> add(const arrow::Buffer& index,
                                                   std::string& indexes) {
    if (index.size() == 0) return std::nullopt;
    indexes += view_of(index);
    return parquet::IndexLocation{.offset = std::ssize(indexes) - index.size(),
                                  .length = static_cast<int32_t>(index.size())};
  }

  void write_indexes(const std::string& indexes,
                     parquet::PageIndexLocation::FileIndexLocation& locations) {
    for (auto& [number, group] : locations) {
      for (std::optional<parquet::IndexLocation>& location : group) {
        if (location) location->offset += file_.size();
      }
    }
    file_.write(indexes);
  }

  OutputFile& file_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::string column_indexes_;
  std::string offset_indexes_;
  parquet::PageIndexLocation locations_;
  std::vector<Reservation> memory_;
};

class ParquetEncoder final : public Encoder {
 public:
  explicit ParquetEncoder(const CopySpec& spec) : spec_(spec) {
    schema_.Init(parquet_schema(spec.schema));
    int leaves = 0;
    for (const Field& field : spec.schema) {
      first_leaves_.push_back(leaves);
      leaves += static_cast<int>(leaf_count(field.type));
    }
    properties_ = writer_properties(spec).set_sorting_columns(sorting_columns())->build();
  }

  Blocks blocks() const override {
    // A scan's cost for each row group is then small, and so is a chunk's page index.
    constexpr size_t usual_rows = 1 << 18;
    return {.rows = spec_.row_group_rows.value_or(usual_rows),
            .bytes = size_t{spec_.row_group_rows ? 1024U : 128U} << 20,
            .parts = spec_.schema.size()};
  }

  std::unique_ptr<EncodedPart> encode(std::span<const Batch> block, size_t part) const override {
    std::vector<Column> pieces;
    for (const Batch& batch : block) pieces.push_back(batch.columns[part]);
    auto chunks = std::make_unique<Chunks>();
    int leaf = first_leaves_[part];
    try {
      shred(concatenate(pieces), [&](const Levels& levels, const Column& values) {
        chunks->leaves.push_back(encode_chunk(*schema_.Column(leaf++), levels, values, spec_));
      });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::User) throw;
      throw user_error("column \"{}\": {}", spec_.schema[part].name, error.what());
    }
    return chunks;
  }

  std::unique_ptr<FileWriter> start_file(OutputFile& file) const override {
    return std::make_unique<ParquetWriter>(file, schema_, properties_);
  }

 private:
  std::vector<parquet::SortingColumn> sorting_columns() const {
    std::vector<parquet::SortingColumn> columns;
    for (const auto& [column, direction] : spec_.ordering) {
      const Type& type = spec_.schema[column].type;
      // Parquet defines no order for these.
      if (type.is_nested() || type.id() == TypeId::Interval) break;
      columns.push_back({.column_idx = first_leaves_[column],
                         .descending = direction.descending,
                         .nulls_first = direction.nulls_first});
    }
    return columns;
  }

  const CopySpec& spec_;
  parquet::SchemaDescriptor schema_;
  std::vector<int> first_leaves_;
  std::shared_ptr<parquet::WriterProperties> properties_;
};

}  // namespace

std::unique_ptr<Encoder> make_parquet_encoder(const CopySpec& spec) {
  return std::make_unique<ParquetEncoder>(spec);
}

}  // namespace riffle
