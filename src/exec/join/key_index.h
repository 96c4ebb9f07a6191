#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "columns/gather.h"
#include "exec/join/agenda.h"
#include "exec/join/key_columns.h"
#include "exec/query_context.h"

namespace riffle {

/// Gives each distinct key of some rows a number, its group. NULL is a value like any other.
class KeyIndex {
 public:
  /// The rows that have a known key, ascending, and the group of each.
  struct Found {
    RowList rows;
    RowList groups;
  };

  virtual ~KeyIndex() = default;

  virtual Found find(const Batch& keys) const = 0;

  virtual size_t distinct_keys() const = 0;
  /// Every group is below this.
  virtual size_t group_end() const = 0;
  /// Whether the keys are distinct and each one's group is its row.
  virtual bool groups_are_rows() const = 0;
};

/// A bit for each value in the range of packed keys. A key's group is its rank.
class DenseIndex : public KeyIndex {
 public:
  /// Whether the range is small enough for `rows` keys.
  static bool suits(const std::optional<KeyPacker>& packer, size_t rows,
                    const QueryContext& context);

  DenseIndex(KeyPacker packer, const Batch& keys, Agenda& agenda);

  /// A byte for each row: 1 if its key is known.
  Buffer contains(const Batch& keys) const { return contains(packer_.pack(keys)); }

  /// For an index of one column: whether it has a key from `min` to `max`, both within its range.
  bool has_key_between(const Value& min, const Value& max) const;

  Found find(const Batch& keys) const override;
  size_t distinct_keys() const override { return distinct_keys_; }
  size_t group_end() const override { return distinct_keys_; }
  bool groups_are_rows() const override { return is_ascending_; }

 private:
  static constexpr size_t block_keys = 32;
  struct Block {
    uint32_t bits;
    uint32_t earlier_keys;

    /// How many keys are below `word`, which lies in this block.
    uint32_t rank(uint64_t word) const;
  };

  void insert(const Batch& keys);
  void rank();
  Buffer contains(const Buffer& words) const;
  bool is_full() const { return distinct_keys_ == packer_.size(); }

  KeyPacker packer_;
  Buffer blocks_;
  size_t distinct_keys_ = 0;
  std::atomic<bool> is_ascending_ = true;
};

/// A hash table. With a `packer`, it hashes and compares packed keys.
std::shared_ptr<KeyIndex> make_hashed_index(std::optional<KeyPacker> packer, const Batch& keys,
                                            Agenda& agenda);

/// The best index for `keys`. Like the others, it is ready once the steps that it adds have run.
std::shared_ptr<KeyIndex> make_key_index(const Batch& keys, Agenda& agenda,
                                         const QueryContext& context);

struct DistinctRows {
  /// Where each distinct row first occurs.
  RowList firsts;
  /// For each row, its position in `firsts`.
  RowList numbers;
};

DistinctRows distinct_rows(const Batch& batch, QueryContext& context);

}  // namespace riffle
