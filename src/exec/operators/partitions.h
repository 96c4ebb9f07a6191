#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "columns/gather.h"
#include "storage/spill_file.h"

namespace riffle {

/// The rows of each of `count` partitions, ascending.
template <class PartitionOf>
std::vector<RowList> group_rows(size_t rows, size_t count, const PartitionOf& partition_of) {
  std::vector<uint32_t> counts(count);
  for (size_t row = 0; row < rows; ++row) ++counts[partition_of(row)];
  std::vector<RowList> partitions;
  std::vector<uint32_t*> next;
  next.reserve(counts.size());
  for (const uint32_t size : counts) {
    next.push_back(partitions.emplace_back(size > 0 ? RowList(size) : RowList()).data());
  }
  for (size_t row = 0; row < rows; ++row) *next[partition_of(row)]++ = static_cast<uint32_t>(row);
  return partitions;
}

/// The rows of each of 2^`bits` partitions, chosen by the bits of their hashes that follow the
/// highest `used_bits`. Hash tables index by the lowest bits, so the two never meet.
std::vector<RowList> partition_rows(const uint64_t* hashes, size_t rows, int used_bits, int bits);

/// Batches with the same types, first in and first out, in memory or in the spill file. For one
/// thread at a time.
class BatchStore {
 public:
  explicit BatchStore(SpillFile& file) : file_(&file) {}

  /// Keeps all that `batch` holds on to, so compact it first if that may be much.
  void add(Batch batch);
  /// Moves all of `other` to the end.
  void add(BatchStore other);

  /// Writes what is in memory to the file, in blocks of about `block_bytes`.
  void spill(size_t block_bytes);

  /// Removes the first batch.
  std::optional<Batch> take();

  size_t rows() const { return rows_; }
  /// The memory that it holds now, and the memory that all of its rows would take.
  size_t held_bytes() const { return held_bytes_; }
  size_t total_bytes() const { return total_bytes_; }

 private:
  struct Entry {
    Batch batch;
    std::optional<SpillFile::Block> block;
    size_t bytes = 0;
  };

  SpillFile* file_;
  std::vector<Type> types_;
  std::vector<Entry> entries_;
  size_t first_ = 0;
  size_t rows_ = 0;
  size_t held_bytes_ = 0;
  size_t total_bytes_ = 0;
};

}  // namespace riffle
