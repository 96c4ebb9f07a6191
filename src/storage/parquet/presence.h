#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "columns/gather.h"
#include "storage/parquet/page.h"
#include "storage/selection.h"

namespace riffle {

/// Some rows of a page, in terms of its values, among which there are no NULLs.
struct PresentRows {
  /// A byte for each row, or nothing if none is NULL.
  Buffer validity;
  /// The values of the rows that have one. There may be none.
  Positions values;
  /// Owns the list of `values`, if that is not the rows' own.
  RowList list;
};

/// Which rows of a data page have a value, from its definition levels.
class Presence {
 public:
  /// A row counts as having a value from `least_level` on. Below `present_level`, the highest that
  /// there is, that tells of a struct around the value.
  Presence(Page& page, uint32_t present_level, uint32_t least_level);

  /// Where the levels end in the page's body.
  size_t values_start() const { return values_start_; }
  uint32_t value_count() const { return value_count_; }

  PresentRows find(const Positions& rows);

  size_t held_bytes() const { return validity_.held_bytes(); }

 private:
  void decode_runs(Bytes levels, uint32_t present_level);
  void decode_legacy_bits(Bytes levels, uint32_t present_level);
  uint32_t values_before(uint32_t row);

  uint32_t least_level_;
  size_t values_start_ = 0;
  uint32_t value_count_;
  Buffer validity_;
  /// The latest question to values_before, and its answer.
  uint32_t counted_rows_ = 0;
  uint32_t counted_values_ = 0;
};

/// Moves the `value_count` cells at the front of `cells` out to the rows that are valid, and sets
/// the others to `filler`, which is zero-extended to `width`.
void spread(uint8_t* cells, size_t width, size_t value_count, const Buffer& validity,
            uint32_t filler);

}  // namespace riffle
