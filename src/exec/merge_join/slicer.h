#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "exec/merge_join/long_key.h"
#include "exec/merge_join/ordered_input.h"

namespace riffle {

/// Left rows, and all the right rows that they can match. In a full join, no other slice has any of
/// these right rows.
struct Slice {
  std::vector<Batch> left;
  std::vector<Batch> right;
  /// Takes the place of `right`. Without left rows, the slice is of its rows that found no match.
  std::shared_ptr<LongKey> long_key;
  /// How many rows of output make a batch.
  size_t batch_rows = 0;
};

/// Cuts the two inputs of a merge join into slices, in the order of their keys. It reads an input
/// only when it cannot go on otherwise. For one thread at a time.
///
///     left    1 1 2 4 | 5 5 7        The slice ends before 5, since more
///     right   1 3 4 4 | 5            right rows of that key may follow.
class Slicer {
 public:
  using Step = std::variant<Slice, Worked, Blocked, Exhausted>;

  Slicer(const MergeSpec& spec, OrderedInput left, OrderedInput right, QueryContext& context);

  Step next(Waker& waker);
  /// Must be called when a slice with a long key has been joined.
  void release_long_key();

 private:
  bool is_full() const { return spec_.join.kind == JoinKind::Full; }
  bool is_over() const;
  Step read(OrderedInput& input, Waker& waker);

  /// How many right rows no left row from `key` on can match.
  size_t passed_by(const Key& key) const;
  /// How many left rows have all their matches at hand.
  size_t joinable() const;
  Slice cut(size_t left_rows);
  /// Makes progress when no left row is joinable.
  Step extend(Waker& waker);

  bool fills_block(const OrderedInput& input) const;
  Step next_of_long_key(Waker& waker);

  Slice sized(Slice slice) const;

  const MergeSpec& spec_;
  QueryContext& context_;
  OrderedInput left_;
  OrderedInput right_;
  std::shared_ptr<LongKey> long_key_;
  /// The slices with a long key that have not been released.
  size_t long_slices_ = 0;
  WaitList waiting_;
};

}  // namespace riffle
