#pragma once

#include "columns/gather.h"
#include "columns/ordering.h"

namespace riffle {

/// How each row of a batch compares with the one above it, by the keys that were added so far. The
/// rows that tie form *runs*.
class Neighbours {
 public:
  /// Without keys, all rows are one run. There must be a row.
  explicit Neighbours(size_t rows);
  Neighbours(const Batch& batch, std::span<const SortKey> keys);

  /// Tells apart the rows that still tie.
  void add(const Column& key, Direction direction);
  /// Takes the keys so far to be in order, whatever their directions.
  void forgive();

  bool is_ordered() const;
  /// The first row of each run.
  RowList starts() const;
  /// For each row, the number of its run, as a UINTEGER.
  Column run_numbers() const;

 private:
  size_t rows_;
  /// For each row: 0 if it ties, and otherwise whether it rises or falls.
  Buffer steps_;
};

/// Whether the rows that tie with a key count among those before it.
enum class Ties : uint8_t { Excluded, Included };

/// How many rows of a batch that is in `ordering` come before `key`.
size_t count_before(const Batch& batch, const Key& key, const Ordering& ordering, Ties ties);

}  // namespace riffle
