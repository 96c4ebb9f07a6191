#pragma once

// A grace hash join. Both sides are divided by the hash of their keys, and each lane joins one pair
// of partitions at a time.

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/join/prober.h"
#include "exec/operators/partitions.h"

namespace riffle {

/// Writes the rows of one side into partitions. For one thread at a time.
class JoinPartitioner {
 public:
  /// `keys` must outlive it. Earlier partitionings have used the highest `used_bits` of the hash.
  JoinPartitioner(std::span<const size_t> keys, int used_bits, QueryContext& context);

  void add(const Batch& batch);
  /// Writes out what is still in memory.
  void flush();
  BatchStore take(size_t partition);

 private:
  std::span<const size_t> keys_;
  int used_bits_;
  QueryContext& context_;
  std::vector<BatchStore> partitions_;
  size_t held_bytes_ = 0;
};

class SpilledJoin {
 public:
  /// Takes the partitions of every lane.
  SpilledJoin(const JoinSpec& spec, std::span<JoinPartitioner> left,
              std::span<JoinPartitioner> right, QueryContext& context);
  ~SpilledJoin();

  /// Does some work and returns its output, which may be empty. Nothing once no work is left.
  std::optional<Batch> next(size_t lane);

 private:
  struct Partition;
  class PartitionJoin;

  /// `parent_rows` is the size of the right side that was divided.
  void add(std::span<JoinPartitioner> left, std::span<JoinPartitioner> right, int used_bits,
           size_t parent_rows);

  const JoinSpec& spec_;
  QueryContext& context_;
  std::vector<std::unique_ptr<PartitionJoin>> lanes_;
  std::mutex mutex_;
  std::vector<Partition> waiting_;
};

}  // namespace riffle
