#pragma once

#include <span>
#include <vector>

#include "columns/gather.h"
#include "columns/growing.h"

namespace riffle {

/// A hash table that numbers distinct keys from 0. It works a batch at a time: one loop finds for
/// each row a key with the same hash, and then a loop for each column confirms them.
class KeyTable {
 public:
  explicit KeyTable(std::span<const Type> types);

  /// Writes the number of each row's key, and adds the keys that are new. `hashes` are those of
  /// hash_rows.
  void find_or_add(const Batch& keys, const uint64_t* hashes, uint32_t* numbers);
  /// Gives each row a new number, even if its key has one. A table takes one kind of call only.
  void add(const Batch& keys, const uint64_t* hashes, uint32_t* numbers);

  /// Makes room to find `keys` in all.
  void reserve(size_t keys);

  size_t size() const { return hashes_.size(); }
  size_t held_bytes() const;

  // By number.
  Batch keys() const;
  Column hashes() const;

 private:
  /// Passes over the first `skipped` keys whose hashes agree, and returns the rows for which the
  /// next one also proved to be another key.
  RowList probe(const Batch& keys, const uint64_t* hashes, size_t skipped, uint32_t* numbers);
  void append(const Batch& keys, const uint64_t* hashes, Rows rows);

  std::vector<GrowingColumn> columns_;
  GrowingArray<uint64_t> hashes_;
  /// Probed linearly. A slot is 0, or has the low half of a hash above the key's number plus 1.
  Buffer slots_;
};

}  // namespace riffle
