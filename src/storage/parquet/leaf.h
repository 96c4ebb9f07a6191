#pragma once

#include <cstdint>

#include "columns/type.h"
#include "storage/parquet/bytes.h"
#include "storage/selection.h"

namespace parquet {
class ColumnDescriptor;
}

namespace riffle {

/// How a PLAIN value becomes a cell.
enum class Conversion : uint8_t {
  None,         ///< The value is the cell.
  Bit,          ///< A boolean.
  Resize,       ///< An integer of another width.
  Int96,        ///< Nanoseconds of the day, then a Julian day.
  Half,         ///< A 16-bit float.
  Interval,     ///< Months, days and milliseconds.
  Decimal,      ///< A big-endian integer.
  WideDecimal,  ///< The same, with too many digits for anything but a DOUBLE.
  String,
};

/// A column of the Parquet schema that has no children.
struct Leaf {
  explicit Leaf(const parquet::ColumnDescriptor& column);

  const parquet::ColumnDescriptor* descriptor;
  Type type;
  Conversion conversion = Conversion::None;
  /// The bytes of a PLAIN value. 0 for bits, and where each value is preceded by its length.
  uint32_t stored_width = 0;
  /// The definition level of a value that is not NULL. 0 if the column is required.
  uint32_t present_level = 0;

  bool has_lengths() const { return stored_width == 0 && conversion != Conversion::Bit; }
};

/// Converts the `values` at `positions`, for a leaf without lengths. `values` and `cells` must be
/// padded as a Buffer is, and strings point into `values`.
void convert_values(const Leaf& leaf, const uint8_t* values, const Positions& positions,
                    uint8_t* cells);

/// Converts one value of a Decimal or WideDecimal leaf.
void convert_decimal(const Leaf& leaf, Bytes value, uint8_t* cell);

Interval interval_from_parquet(const uint8_t* value);

}  // namespace riffle
