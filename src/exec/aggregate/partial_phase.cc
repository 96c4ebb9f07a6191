#include <algorithm>
#include <utility>

#include "columns/hashing.h"
#include "exec/aggregate/phases.h"
#include "exec/aggregate/shortcuts.h"

namespace riffle {
namespace {

/// One lane's work for one feed.
class PreAggregator {
 public:
  PreAggregator(const Feed& feed, size_t feeds, QueryContext& context)
      : feed_(feed),
        context_(context),
        most_bytes_(context.lane_bytes(8 * feeds, size_t{24} << 20)),
        reader_(feed),
        groups_(feed.store->grouping()),
        index_(most_bytes_ / 4),
        scattered_(feed.store->make_scatter()),
        tables_to_skip_(feed.has_few_repeats ? unprobed_tables : 0) {}

  void add(const Batch& batch) {
    const Batch rows = reader_.passing(batch);
    if (rows.rows == 0) return;
    const RowList groups = feed_.keys.empty() ? RowList() : find(reader_.keys(rows));
    reader_.update(rows, groups, groups_.states());
    if (!skips_probes()) feed_.store->grouping().check_count(groups_.size());
    const bool is_full =
        groups_.held_bytes() > most_bytes_ || (skips_probes() && groups_.size() >= unprobed_groups);
    if (is_full || context_.settings.force_spill) flush();
  }

  void finish() { feed_.store->put(std::move(scattered_), groups_); }

 private:
  /// While probing finds too few keys to pay, so many tables of this size are filled without it.
  static constexpr size_t unprobed_groups = 48 * 1024;
  static constexpr size_t unprobed_tables = 128;

  bool skips_probes() const { return tables_to_skip_ > 0; }

  RowList find(const Batch& keys) {
    const GroupLookup by_hash = [this](const Batch& rows) {
      const Buffer hashes = hash_rows(rows.columns, rows.rows);
      RowList groups(rows.rows);
      lookups_ += rows.rows;
      if (skips_probes()) {
        groups_.keys().add(rows, hashes.data<uint64_t>(), groups.data());
      } else {
        groups_.keys().find_or_add(rows, hashes.data<uint64_t>(), groups.data());
      }
      return groups;
    };
    return find_groups(keys, index_, by_hash);
  }

  void flush() {
    if (skips_probes()) {
      --tables_to_skip_;
    } else if (lookups_ > 0 && groups_.size() > lookups_ / 4 * 3) {
      tables_to_skip_ = unprobed_tables;
    }
    scattered_.add(groups_);
    groups_ = Groups(feed_.store->grouping());
    index_ = DirectIndex(most_bytes_ / 4);
    lookups_ = 0;
  }

  const Feed& feed_;
  QueryContext& context_;
  size_t most_bytes_;
  FeedReader reader_;
  Groups groups_;
  DirectIndex index_;
  Scatter scattered_;
  /// How many rows reached the hash table since it was made.
  size_t lookups_ = 0;
  size_t tables_to_skip_;
};

class PartialPhase final : public Sink {
 public:
  PartialPhase(std::vector<Feed> feeds, QueryContext& context)
      : feeds_(std::move(feeds)), context_(context), lanes_(context.lanes()) {}

  void accept(size_t lane, Piece piece) override {
    Batch& batch = piece.batch;
    if (batch.rows == 0) return;
    Lane& own = lanes_[lane];
    if (std::ranges::any_of(feeds_, &Feed::reads_places)) {
      // The pieces of one sequence number come to one lane, in order.
      const uint64_t first = std::max(own.next_place, piece.sequence << 32);
      own.next_place = first + batch.rows;
      add_places(batch, first);
    }
    if (own.aggregators.empty()) {
      own.aggregators.reserve(feeds_.size());
      for (const Feed& feed : feeds_) own.aggregators.emplace_back(feed, feeds_.size(), context_);
    }
    for (PreAggregator& aggregator : own.aggregators) aggregator.add(batch);
  }

  void end_lane(size_t lane) override {
    for (PreAggregator& aggregator : lanes_[lane].aggregators) aggregator.finish();
    lanes_[lane].aggregators.clear();
  }

  /// Without keys there is a group even if there was no row.
  void end() override {
    for (const Feed& feed : feeds_) {
      if (feed.keys.empty()) PreAggregator(feed, feeds_.size(), context_).finish();
    }
  }

 private:
  struct Lane {
    std::vector<PreAggregator> aggregators;
    uint64_t next_place = 0;
  };

  std::vector<Feed> feeds_;
  QueryContext& context_;
  std::vector<Lane> lanes_;
};

}  // namespace

std::shared_ptr<Sink> make_partial_phase(std::vector<Feed> feeds, QueryContext& context) {
  return std::make_shared<PartialPhase>(std::move(feeds), context);
}

}  // namespace riffle
