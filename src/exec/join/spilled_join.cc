#include "exec/join/spilled_join.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "columns/hashing.h"

namespace riffle {
namespace {

constexpr int partition_bits = 5;
constexpr size_t partition_count = size_t{1} << partition_bits;
/// The rest of the hash is left to the tables.
constexpr int most_used_bits = 4 * partition_bits;

size_t buffer_bytes(const QueryContext& context) { return context.lane_bytes(16, size_t{8} << 20); }
size_t block_bytes(const QueryContext& context) { return context.lane_bytes(128, size_t{1} << 19); }

}  // namespace

JoinPartitioner::JoinPartitioner(std::span<const size_t> keys, int used_bits, QueryContext& context)
    : keys_(keys),
      used_bits_(used_bits),
      context_(context),
      partitions_(partition_count, BatchStore(context.spill)) {}

void JoinPartitioner::add(const Batch& batch) {
  const Buffer hashes = hash_rows(batch.select(keys_).columns, batch.rows);
  const std::vector<RowList> rows =
      partition_rows(hashes.data<uint64_t>(), batch.rows, used_bits_, partition_bits);
  for (size_t i = 0; i < partition_count; ++i) {
    if (rows[i].empty()) continue;
    Batch part = compact(riffle::take(batch, rows[i]));
    held_bytes_ += held_bytes(part);
    partitions_[i].add(std::move(part));
  }
  if (held_bytes_ > buffer_bytes(context_)) flush();
}

void JoinPartitioner::flush() {
  for (BatchStore& partition : partitions_) partition.spill(block_bytes(context_));
  held_bytes_ = 0;
}

BatchStore JoinPartitioner::take(size_t partition) {
  return std::exchange(partitions_[partition], BatchStore(context_.spill));
}

struct SpilledJoin::Partition {
  BatchStore left;
  BatchStore right;
  int used_bits = 0;
  /// Whether dividing it again is likely to make it smaller.
  bool is_divisible = false;
};

/// Joins one partition. If its right side is too large and cannot be divided, each block of it is
/// joined with all left rows, which are written out again with what has been found for them.
class SpilledJoin::PartitionJoin {
 public:
  PartitionJoin(SpilledJoin& whole, Partition partition)
      : whole_(whole),
        spec_(whole.spec_),
        context_(whole.context_),
        partition_(std::move(partition)),
        prober_(spec_, context_.stop),
        revisited_(context_.spill) {}

  std::optional<Batch> next() {
    if (prober_.has_more()) return probe();
    if (!table_) return load_block() ? std::optional(Batch()) : std::nullopt;
    if (std::optional<Batch> left = partition_.left.take()) {
      start(std::move(*left));
      return probe();
    }
    if (spec_.has_leftovers() && next_leftover_ < table_->rows().rows) {
      return table_->leftovers(
          std::exchange(next_leftover_, next_leftover_ + table_->batch_rows()));
    }
    if (is_last_block()) return std::nullopt;
    std::swap(partition_.left, revisited_);
    revisited_ = BatchStore(context_.spill);
    table_.reset();
    return Batch();
  }

 private:
  bool is_last_block() const { return partition_.right.rows() == 0; }

  /// Returns false if it divided the partition instead.
  bool load_block() {
    const size_t capacity = context_.lane_bytes(6, size_t{1} << 30);
    const size_t rows = partition_.right.rows();
    std::vector<Batch> batches;
    for (size_t bytes = 0; bytes < capacity && !is_last_block();) {
      bytes += JoinTable::bytes_for(batches.emplace_back(*partition_.right.take()));
    }
    if (!is_last_block() && partition_.is_divisible) {
      JoinPartitioner right = divide(std::move(batches), partition_.right, spec_.right_keys);
      JoinPartitioner left = divide({}, partition_.left, spec_.left_keys);
      whole_.add({&left, 1}, {&right, 1}, partition_.used_bits + partition_bits, rows);
      return false;
    }
    Agenda agenda;
    table_ = std::make_unique<JoinTable>(spec_, std::move(batches), agenda, context_);
    agenda.finish(context_.stop);
    next_leftover_ = 0;
    return true;
  }

  JoinPartitioner divide(std::vector<Batch> loaded, BatchStore& rest,
                         std::span<const size_t> keys) {
    JoinPartitioner partitioner(keys, partition_.used_bits, context_);
    for (Batch& batch : loaded) partitioner.add(std::exchange(batch, {}));
    while (const std::optional<Batch> batch = rest.take()) {
      context_.stop.check();
      partitioner.add(*batch);
    }
    partitioner.flush();
    return partitioner;
  }

  void start(Batch left) {
    Buffer verdicts;
    if (left.columns.size() > spec_.left.size()) {
      verdicts = Buffer::allocate(left.rows);
      std::copy_n(left.columns.back().cells<uint8_t>(), left.rows, verdicts.data());
      left.columns.pop_back();
    }
    left_ = left;
    prober_.start(*table_, std::move(left),
                  is_last_block() ? Prober::Block::Last : Prober::Block::Earlier,
                  std::move(verdicts));
  }

  Batch probe() {
    Batch output = prober_.next();
    if (prober_.has_more() || is_last_block()) return output;
    if (prober_.verdicts()) {
      left_.columns.push_back(Column::flat(TypeId::UInt8, left_.rows, prober_.verdicts()));
    }
    revisited_.add(std::exchange(left_, {}));
    if (revisited_.held_bytes() > buffer_bytes(context_) / 2) {
      revisited_.spill(block_bytes(context_));
    }
    return output;
  }

  SpilledJoin& whole_;
  const JoinSpec& spec_;
  QueryContext& context_;
  Partition partition_;
  std::unique_ptr<JoinTable> table_;
  Prober prober_;
  Batch left_;
  /// The left rows for the next block.
  BatchStore revisited_;
  size_t next_leftover_ = 0;
};

SpilledJoin::SpilledJoin(const JoinSpec& spec, std::span<JoinPartitioner> left,
                         std::span<JoinPartitioner> right, QueryContext& context)
    : spec_(spec), context_(context), lanes_(context.lanes()) {
  add(left, right, partition_bits, std::numeric_limits<size_t>::max());
}

SpilledJoin::~SpilledJoin() = default;

void SpilledJoin::add(std::span<JoinPartitioner> left, std::span<JoinPartitioner> right,
                      int used_bits, size_t parent_rows) {
  const auto collect = [&](std::span<JoinPartitioner> lanes, size_t index) {
    BatchStore all(context_.spill);
    for (JoinPartitioner& lane : lanes) all.add(lane.take(index));
    return all;
  };
  for (size_t index = 0; index < partition_count; ++index) {
    Partition partition{
        .left = collect(left, index), .right = collect(right, index), .used_bits = used_bits};
    const bool has_left = partition.left.rows() > 0;
    const bool has_right = partition.right.rows() > 0;
    if (!(has_left && (has_right || spec_.keeps_unmatched_left())) &&
        !(has_right && spec_.keeps_unmatched_right())) {
      continue;
    }
    // One that kept most of its parent's rows is mostly one key.
    partition.is_divisible = !spec_.right_keys.empty() && used_bits < most_used_bits &&
                             partition.right.rows() < parent_rows / 4 * 3;
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(partition));
  }
}

std::optional<Batch> SpilledJoin::next(size_t lane) {
  std::unique_ptr<PartitionJoin>& join = lanes_[lane];
  if (!join) {
    std::unique_lock lock(mutex_);
    if (waiting_.empty()) return std::nullopt;
    Partition partition = std::move(waiting_.back());
    waiting_.pop_back();
    lock.unlock();
    join = std::make_unique<PartitionJoin>(*this, std::move(partition));
  }
  std::optional<Batch> output = join->next();
  if (!output) join.reset();
  return std::move(output).value_or(Batch());
}

}  // namespace riffle
