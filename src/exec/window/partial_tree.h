#pragma once

#include <vector>

#include "expr/aggregate.h"

namespace riffle {

/// Rows from `begin` up to `end`, which belong to the aggregate state `group`.
struct Share {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t group = 0;
};

/// Aggregates many ranges of one batch at once. Each level holds the partials of pairs from the one
/// below, and is made when it is first needed:
///
///     level 2  |   0-3   |   4-7   |         rows 1 to 6 = row 1 + (2-3 + 4-5) + row 6
///     level 1  | 0-1|2-3 | 4-5|6-7 |
///     level 0  |0|1| 2|3 |4|5| 6|7 |
///
/// Neighbours that come to the same range on a level share all the work above it. So frames that
/// move forward cost a few merges each, whatever their length.
class PartialTree {
 public:
  PartialTree(const BoundAggregate& function, Batch args);

  /// No share is empty. Rows reach a state in their order.
  void add_to(AggregateStates& states, std::span<const Share> shares, size_t level = 0);

 private:
  void feed(AggregateStates& states, size_t level, Rows nodes, const uint32_t* groups);

  const BoundAggregate* function_;
  std::vector<Batch> levels_;
};

/// The same for batches that come one at a time, each of which is one leaf.
class BatchTotals {
 public:
  explicit BatchTotals(const BoundAggregate& function) : function_(function) {}

  void add(const Batch& args);
  /// One row of partials for the batches from `begin` up to `end`.
  Batch total(size_t begin, size_t end) const;

 private:
  void add_to(AggregateStates& state, size_t begin, size_t end, size_t level) const;

  const BoundAggregate& function_;
  std::vector<std::vector<Batch>> levels_;
};

/// `count` states that have seen no row.
std::unique_ptr<AggregateStates> fresh_states(const BoundAggregate& function, size_t count);

}  // namespace riffle
