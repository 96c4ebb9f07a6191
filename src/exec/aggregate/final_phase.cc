#include <algorithm>
#include <atomic>
#include <utility>

#include "exec/aggregate/phases.h"

namespace riffle {
namespace {

/// Merges partitions, a batch at a time, and hands on their groups in batches.
class Merger : public Source {
 public:
  Merger(std::shared_ptr<PartialStore> store, QueryContext& context)
      : store_(std::move(store)), context_(context), lanes_(context.lanes()) {}

  Pulled pull(size_t lane, Waker& /*waker*/) final {
    Lane& own = lanes_[lane];
    if (!own.groups && !start(own)) return Exhausted{};
    if (own.partition->rows.rows() > 0) {
      merge_some(own);
      return Worked{};
    }
    constexpr size_t most_rows = size_t{1} << 14;
    Groups& groups = *own.groups;
    const size_t bytes = context_.lane_bytes(32, size_t{4} << 20);
    const size_t fitting = 1 + groups.size() * bytes / (1 + groups.held_bytes());
    const size_t count = std::min({most_rows, fitting, groups.size() - own.emitted});
    Pulled pulled = emit(groups, own.emitted, count, own.partition->used_bits);
    own.emitted += count;
    if (own.emitted == groups.size()) own.groups.reset();
    return pulled;
  }

 protected:
  virtual Pulled emit(Groups& groups, size_t first, size_t count, int used_bits) = 0;

  const Grouping& grouping() const { return store_->grouping(); }

 private:
  struct Lane {
    std::optional<GroupPartition> partition;
    std::optional<Groups> groups;
    size_t emitted = 0;
    /// The parts of partitions that were too large.
    std::vector<GroupPartition> parts;
  };

  bool start(Lane& lane) {
    if (lane.parts.empty()) {
      lane.partition = store_->take();
      if (!lane.partition) return false;
    } else {
      lane.partition = std::move(lane.parts.back());
      lane.parts.pop_back();
    }
    lane.groups.emplace(grouping());
    lane.emitted = 0;
    if (!grouping().key_types.empty()) {
      // Saves growing step by step. There may be far fewer groups than rows, so it has a cap.
      const size_t most = context_.lane_bytes(32, size_t{4} << 20) / (4 * sizeof(uint64_t));
      lane.groups->keys().reserve(std::min(lane.partition->rows.rows(), most));
    }
    return true;
  }

  void merge_some(Lane& lane) {
    constexpr size_t rows_at_once = size_t{1} << 15;
    BatchStore& rows = lane.partition->rows;
    for (size_t merged = 0; merged < rows_at_once && rows.rows() > 0;) {
      const Batch batch = *rows.take();
      lane.groups->merge(batch);
      merged += batch.rows;
      if (rows.rows() > 0 && should_split(lane)) {
        split(lane);
        return;
      }
    }
  }

  bool should_split(const Lane& lane) const {
    // The low half of a hash is the table's.
    constexpr int most_used_bits = 32;
    const int used_bits = lane.partition->used_bits;
    if (lane.groups->size() < 2 || used_bits >= most_used_bits) return false;
    if (context_.settings.force_spill && used_bits < split_bits) return true;
    const size_t bytes = lane.groups->held_bytes();
    return bytes > context_.lane_bytes(4, size_t{1} << 30) ||
           (bytes > context_.lane_bytes(8, size_t{1} << 30) && context_.should_spill(bytes));
  }

  void split(Lane& lane) {
    Scatter scatter(context_, lane.partition->used_bits, split_bits);
    scatter.add(*lane.groups);
    lane.groups.reset();
    while (const std::optional<Batch> rows = lane.partition->rows.take()) scatter.add(*rows);
    std::ranges::move(std::move(scatter).finish(), std::back_inserter(lane.parts));
  }

  static constexpr int split_bits = 4;

  std::shared_ptr<PartialStore> store_;
  QueryContext& context_;
  std::vector<Lane> lanes_;
};

class FinalPhase final : public Merger {
 public:
  FinalPhase(std::shared_ptr<PartialStore> store, std::vector<size_t> output, QueryContext& context)
      : Merger(std::move(store), context), output_(std::move(output)) {}

 private:
  Pulled emit(Groups& groups, size_t first, size_t count, int /*used_bits*/) override {
    return Piece{.batch = groups.results(first, count).select(output_), .sequence = sequence_++};
  }

  std::vector<size_t> output_;
  std::atomic<uint64_t> sequence_ = 0;
};

class CountingPhase final : public Merger {
 public:
  CountingPhase(std::shared_ptr<PartialStore> from, std::shared_ptr<PartialStore> to,
                QueryContext& context)
      : Merger(std::move(from), context), to_(std::move(to)), spill_(context.spill) {}

 private:
  Pulled emit(Groups& groups, size_t first, size_t count, int used_bits) override {
    grouping().check_count(counted_ += count);
    GroupPartition partition{.rows = BatchStore(spill_), .used_bits = used_bits};
    partition.rows.add(compact(groups.partial_rows(first, count)));
    to_->put(std::move(partition));
    return Worked{};
  }

  std::shared_ptr<PartialStore> to_;
  SpillFile& spill_;
  std::atomic<uint64_t> counted_ = 0;
};

}  // namespace

std::shared_ptr<Source> make_final_phase(std::shared_ptr<PartialStore> store,
                                         std::vector<size_t> output, QueryContext& context) {
  return std::make_shared<FinalPhase>(std::move(store), std::move(output), context);
}

std::shared_ptr<Source> make_counting_phase(std::shared_ptr<PartialStore> from,
                                            std::shared_ptr<PartialStore> to,
                                            QueryContext& context) {
  return std::make_shared<CountingPhase>(std::move(from), std::move(to), context);
}

}  // namespace riffle
