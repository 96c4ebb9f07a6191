#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "base/step_mutex.h"
#include "columns/ordering.h"
#include "exec/aggregate/key_table.h"

namespace riffle {

/// A cut-off for each value of some partition keys: the rows of that group which come after it
/// cannot be in the answer. Safe to share among threads.
class GroupCutOffs {
 public:
  /// With more groups than this, a unit seldom has only finished ones, and proving it takes as long
  /// as reading it. There are then no cut-offs at all.
  static constexpr size_t most_groups = size_t{1} << 14;

  /// The same happens once it holds `most_bytes`.
  GroupCutOffs(std::span<const Type> partition, Ordering ordering, size_t most_bytes)
      : ordering_(std::move(ordering)), most_bytes_(most_bytes), groups_(partition) {}

  /// Row i of `keys` is a cut-off for row i of `groups`. It counts if it is the tightest so far.
  void publish(const Batch& groups, const Batch& keys);

  /// Whether excludes() could be true for anything.
  bool is_useful() const { return has_any_ && !is_abandoned_; }

  /// For good, since there are too many groups.
  void abandon() { is_abandoned_ = true; }
  bool is_abandoned() const { return is_abandoned_; }

  /// Whether in each of `groups`, every row that `bound` is a lower bound of comes after the
  /// cut-off.
  bool excludes(const Batch& groups, const Key& bound);

 private:
  /// Nothing if there is no room for more groups. Needs the mutex.
  std::optional<RowList> numbers_of(const Batch& groups);

  Ordering ordering_;
  size_t most_bytes_;
  std::atomic<bool> has_any_ = false;
  std::atomic<bool> is_abandoned_ = false;

  StepMutex mutex_;
  KeyTable groups_;
  /// By the group's number, and empty for a group that has none.
  std::vector<Key> cut_offs_;
  size_t key_bytes_ = 0;
};

}  // namespace riffle
