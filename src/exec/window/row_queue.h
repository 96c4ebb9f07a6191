#pragma once

#include <cstdint>
#include <deque>
#include <span>

#include "exec/operators/partitions.h"
#include "exec/query_context.h"

namespace riffle {

/// Rows that are added at one end and read by position, going forward. It forgets the rows that its
/// reader has passed, and spills those that it has not reached if memory is short. So each reader
/// has a queue of its own, and in memory these share their buffers.
class RowQueue {
 public:
  /// Stands for a position where there is no row.
  static constexpr int64_t nowhere = -1;

  /// Rows in memory, from position `first`.
  struct Held {
    Batch batch;
    int64_t first = 0;

    int64_t end() const { return first + static_cast<int64_t>(batch.rows); }
  };

  explicit RowQueue(QueryContext& context) : context_(context), ahead_(context.spill) {}

  void add(Batch batch);
  /// How many rows were ever added.
  int64_t size() const { return size_; }

  const Held& held() const { return held_; }
  /// Goes on to the batch, as it was added, that has the row at `position`.
  const Held& seek(int64_t position) {
    while (position >= held_.end()) held_ = {.batch = pop(), .first = held_.end()};
    return held_;
  }
  /// Holds at least the rows from `begin` to `end` together.
  const Held& hold(int64_t begin, int64_t end);

  /// The first column at `positions`, or the same row of `fallback` for those that are nowhere.
  /// They must ascend, except among rows that are held together.
  Column gather(std::span<const int64_t> positions, const Column& fallback);

 private:
  Batch pop();

  QueryContext& context_;
  Held held_;
  BatchStore ahead_;
  /// Spilling cuts batches anew, and these restore them.
  std::deque<size_t> batch_sizes_;
  Batch left_over_;
  int64_t size_ = 0;
};

}  // namespace riffle
