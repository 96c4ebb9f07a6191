#pragma once

#include <cstdint>
#include <optional>

#include "columns/column.h"
#include "storage/parquet/dictionary_page.h"
#include "storage/parquet/plain_decoder.h"
#include "storage/parquet/presence.h"
#include "storage/parquet/run_decoder.h"

namespace riffle {

/// Decodes any rows of one data page of a column that is not repeated.
class DataPage {
 public:
  /// The page must have `rows` rows. `share` is as for Page.
  DataPage(const Leaf& leaf, FileHandle& file, Extent extent, Codec codec, uint64_t rows,
           double share);
  DataPage(const DataPage&) = delete;
  DataPage& operator=(const DataPage&) = delete;
  ~DataPage() = default;

  /// Whether its values are codes, which read_coded() reads. Otherwise read() reads them.
  bool is_coded() const { return page_.header().is_coded() && presence_.value_count() > 0; }

  Column read(const Positions& rows);
  Column read_coded(const Positions& rows, DictionaryPage& dictionary);

  size_t held_bytes() const { return page_.held_bytes() + presence_.held_bytes(); }

 private:
  void open_values();
  /// Finds the values of `rows`, and makes ready the part of the page that they should be in.
  PresentRows locate(const Positions& rows);
  Buffer read_runs(const Positions& values, size_t capacity);
  /// The column of `rows` rows whose values are at the front of `cells`.
  Column finish(Buffer cells, uint32_t rows, PresentRows present, StringHeap heap) const;

  const Leaf& leaf_;
  Page page_;
  Presence presence_;
  /// One of the two, unless every row is NULL.
  std::optional<PlainDecoder> plain_;
  std::optional<RunDecoder> runs_;
};

}  // namespace riffle
