#pragma once

#include <parquet/metadata.h>
#include <parquet/page_index.h>

#include <memory>
#include <vector>

#include "base/memory.h"
#include "storage/writers/copy_spec.h"
#include "storage/writers/shredding.h"

namespace riffle {

/// One leaf of one row group, encoded as if it began its file.
struct ColumnChunk {
  std::shared_ptr<arrow::Buffer> pages;
  std::unique_ptr<parquet::ColumnChunkMetaDataBuilder> metadata;
  /// Serialized. Empty if the pages have no usable statistics.
  std::shared_ptr<arrow::Buffer> column_index;
  std::vector<parquet::PageLocation> page_locations;
  int64_t rows = 0;
  Reservation memory;
};

/// What all of a file's chunks have in common.
parquet::WriterProperties::Builder writer_properties(const CopySpec& spec);

ColumnChunk encode_chunk(const parquet::ColumnDescriptor& leaf, const Levels& levels,
                         const Column& values, const CopySpec& spec);

}  // namespace riffle
