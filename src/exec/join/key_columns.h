#pragma once

#include <optional>
#include <span>

#include "columns/bounds.h"
#include "columns/gather.h"

namespace riffle {

/// The exact bounds of a column that is not nested, except that one with a NaN has no `max`.
Bounds bounds_of_rows(const Column& column);

/// A byte for each row, which is 1 if none of the columns at `positions` is NULL there. Empty if
/// that holds for all rows.
Buffer complete_marks(const Batch& batch, std::span<const size_t> positions);

/// The rows that complete_marks marks, unless those are all.
std::optional<RowList> complete_rows(const Batch& batch, std::span<const size_t> positions);

/// The positions at which `marks` has the byte `wanted`.
RowList rows_marked(const Buffer& marks, uint8_t wanted);

/// Packs integer keys into one number. Each key is a digit, whose base is the size of its range.
class KeyPacker {
 public:
  /// Nothing if the keys are not all integers, or their ranges are too wide.
  static std::optional<KeyPacker> fit(const Batch& keys);

  /// The keys that it was fitted to pack to numbers below this.
  uint64_t size() const { return size_; }

  /// A uint64_t for each row. Keys outside the fitted ranges give size().
  Buffer pack(const Batch& keys) const;

 private:
  struct Digit {
    Int128 min = 0;
    /// How many values it has. A NULL, if there is one, comes after them.
    uint64_t values = 0;
    bool has_null = false;
    uint64_t weight = 0;
  };

  template <class T>
  void add_digit(const Digit& digit, const Column& flat, bool is_first, uint64_t* words) const;

  std::vector<Digit> digits_;
  uint64_t size_ = 1;
};

}  // namespace riffle
