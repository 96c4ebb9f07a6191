#include <algorithm>
#include <numeric>
#include <utility>

#include "columns/hashing.h"
#include "exec/aggregate/phases.h"
#include "exec/aggregate/shortcuts.h"
#include "expr/evaluator.h"

namespace riffle {
namespace {

/// Evaluates expressions for the rows that pass a filter, and for no others.
class FilteredExprs {
 public:
  FilteredExprs(const Exprs& exprs, const ExprPtr& filter) {
    if (filter) filter_.emplace(filter);
    for (const ExprPtr& expr : exprs) {
      evaluators_.emplace_back(expr);
      std::ranges::copy(columns_of(*expr), std::back_inserter(read_));
    }
  }

  /// Nothing if all do.
  std::optional<RowList> passing(const Batch& batch) {
    if (!filter_) return std::nullopt;
    RowList rows = true_rows(filter_->evaluate(batch));
    return rows.size() < batch.rows ? std::optional(std::move(rows)) : std::nullopt;
  }

  Batch evaluate(const Batch& batch) {
    Batch result{.rows = batch.rows};
    result.columns.reserve(evaluators_.size());
    for (Evaluator& evaluator : evaluators_) result.columns.push_back(evaluator.evaluate(batch));
    return result;
  }

  Batch evaluate(const Batch& batch, Rows rows) {
    Batch kept{.columns = std::vector<Column>(batch.columns.size()), .rows = rows.size()};
    for (const ColumnId column : read_) {
      if (kept.columns[column].size() == 0)
        kept.columns[column] = take(batch.columns[column], rows);
    }
    return evaluate(kept);
  }

 private:
  std::optional<Evaluator> filter_;
  std::vector<Evaluator> evaluators_;
  std::vector<ColumnId> read_;
};

/// One lane's work for one feed.
class PreAggregator {
 public:
  PreAggregator(const Feed& feed, size_t feeds, QueryContext& context)
      : feed_(feed),
        context_(context),
        most_bytes_(context.lane_bytes(8 * feeds, size_t{24} << 20)),
        keys_(feed.keys, feed.filter),
        groups_(feed.store->grouping()),
        index_(most_bytes_ / 4),
        scattered_(feed.store->make_scatter()) {
    for (const Feed::Update& update : feed.updates) args_.emplace_back(update.args, update.filter);
  }

  void add(const Batch& batch) {
    const std::optional<RowList> rows = keys_.passing(batch);
    if (rows && rows->empty()) return;
    aggregate(rows ? take(batch, *rows) : batch);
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

  void aggregate(const Batch& batch) {
    const RowList groups = feed_.keys.empty() ? RowList() : find(keys_.evaluate(batch));
    for (size_t i = 0; i < args_.size(); ++i) {
      AggregateStates& states = groups_.states(feed_.updates[i].function);
      std::optional<RowList> rows = args_[i].passing(batch);
      if (!rows) {
        states.update(args_[i].evaluate(batch), groups.data());
      } else if (!rows->empty()) {
        const Batch args = args_[i].evaluate(batch, *rows);
        if (!groups.empty()) {
          for (uint32_t& row : *rows) row = groups[row];
        }
        states.update(args, groups.empty() ? nullptr : rows->data());
      }
    }
  }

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
    std::optional<RowList> groups = index_.find(keys, by_hash);
    if (!groups) groups = find_by_runs(keys, by_hash);
    return groups ? std::move(*groups) : by_hash(keys);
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
  FilteredExprs keys_;
  std::vector<FilteredExprs> args_;
  Groups groups_;
  DirectIndex index_;
  Scatter scattered_;
  /// How many rows reached the hash table since it was made.
  size_t lookups_ = 0;
  size_t tables_to_skip_ = 0;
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
      Buffer places = Buffer::of<uint64_t>(batch.rows);
      std::iota(places.data<uint64_t>(), places.data<uint64_t>() + batch.rows, first);
      own.next_place = first + batch.rows;
      batch.columns.push_back(Column::flat(TypeId::Int64, batch.rows, std::move(places)));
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
