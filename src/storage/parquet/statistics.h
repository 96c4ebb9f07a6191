#pragma once

// The only code that interprets Parquet statistics. Whatever it doubts, it leaves out.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "columns/bounds.h"
#include "storage/data_file.h"
#include "storage/parquet/leaf.h"

namespace parquet {
class ApplicationVersion;
class ColumnChunkMetaData;
}  // namespace parquet

namespace riffle {

/// What a writer claims about some rows.
struct RawStatistics {
  std::optional<std::string_view> min;
  std::optional<std::string_view> max;
  std::optional<int64_t> null_count;
  /// From the deprecated fields, which compare every type as signed, and bytes one by one.
  bool is_legacy = false;
  bool is_truncated = false;
};

/// What is certain about some rows.
struct SafeStatistics {
  Bounds bounds;
  std::optional<uint64_t> null_count;
  /// Whether both bounds occur, and no value lies beyond them.
  bool is_exact = false;
};

/// Judges the statistics of one column of one file.
class StatisticsJudge {
 public:
  /// `leaf` must outlive the judge.
  StatisticsJudge(const Leaf& leaf, const parquet::ApplicationVersion& writer);

  SafeStatistics judge(const RawStatistics& raw, uint64_t rows) const;
  SafeStatistics judge_chunk(const parquet::ColumnChunkMetaData& chunk, uint64_t rows) const;
  /// Sets the bounds of `pages`, whose rows are given, from a serialized column index. Returns
  /// false, and sets none, if the index is unusable.
  bool judge_index(Bytes column_index, std::span<PageBounds> pages) const;

 private:
  std::optional<Value> decode(std::string_view bytes) const;
  void set_range(const RawStatistics& raw, Bounds& bounds) const;

  const Leaf& leaf_;
  /// Whether the deprecated order happens to be the type's own.
  bool legacy_order_is_right_;
  bool declares_order_;
  bool trusts_ranges_ = true;
  bool trusts_null_counts_ = true;
};

/// Fills the gaps in a page's bounds from those of its chunk.
void inherit(Bounds& page, const Bounds& chunk);

}  // namespace riffle
