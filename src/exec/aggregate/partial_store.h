#pragma once

#include <optional>
#include <vector>

#include "base/step_mutex.h"
#include "exec/aggregate/groups.h"
#include "exec/operators/partitions.h"
#include "exec/query_context.h"

namespace riffle {

/// Partial rows whose hashes begin with the same `used_bits`, and all that there are of their keys.
struct GroupPartition {
  BatchStore rows;
  int used_bits = 0;
};

/// Divides partial rows by the next bits of their hashes. For one thread at a time.
class Scatter {
 public:
  Scatter(QueryContext& context, int used_bits, int bits);

  void add(const Batch& partial_rows);
  void add(Groups& groups);
  /// Moves all rows of `other`, which divides them in the same way.
  void add(Scatter other);

  bool is_empty() const;
  /// Those that have rows.
  std::vector<GroupPartition> finish() &&;

 private:
  QueryContext* context_;
  int used_bits_;
  int bits_;
  std::vector<BatchStore> stores_;
};

/// Where the lanes of the partial phase leave their rows, for those of the final phase to take.
/// Safe to share among threads, but all is put before any is taken.
class PartialStore {
 public:
  PartialStore(Grouping grouping, QueryContext& context);

  const Grouping& grouping() const { return grouping_; }
  Scatter make_scatter() const;

  /// What a lane has scattered, and what it still has in its table.
  void put(Scatter scattered, Groups& rest);
  void put(GroupPartition partition);

  std::optional<GroupPartition> take();

 private:
  void seal();

  const Grouping grouping_;
  QueryContext& context_;
  /// Chosen once, since all lanes must divide alike while other queries' memory comes and goes.
  const int bits_;
  StepMutex mutex_;
  Scatter scattered_;
  /// Small tables, which are scattered only if some other was large.
  BatchStore unscattered_;
  bool is_sealed_ = false;
  std::vector<GroupPartition> partitions_;
};

}  // namespace riffle
