#include "exec/contenders/contenders.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/step_mutex.h"
#include "columns/hashing.h"
#include "exec/aggregate/shortcuts.h"
#include "exec/operators/projector.h"

namespace riffle {
namespace {

/// What one lane has learned since it last had to forget.
class Standings {
 public:
  Standings(const ContendersSpec& spec, size_t most_bytes)
      : spec_(spec),
        groups_(spec.partition_types),
        index_(most_bytes / 8),
        leaders_(spec.contest) {}

  Leaders::Outcome enter(const Batch& partition, const Batch& keys) {
    Leaders::Outcome outcome = leaders_.enter(keys, find(partition));
    if (spec_.group_cut_offs && groups_.size() > GroupCutOffs::most_groups) {
      spec_.group_cut_offs->abandon();
    }
    if (!outcome.tightened.empty()) publish(outcome.tightened);
    rows_ += keys.rows;
    passed_ += outcome.contenders.size();
    return outcome;
  }

  size_t held_bytes() const { return groups_.held_bytes() + leaders_.held_bytes(); }
  size_t rows() const { return rows_; }
  size_t passed() const { return passed_; }

 private:
  RowList find(const Batch& partition) {
    if (partition.columns.empty()) {
      RowList zeros(partition.rows);
      std::ranges::fill(zeros, 0);
      return zeros;
    }
    const GroupLookup by_hash = [this](const Batch& rows) {
      RowList numbers(rows.rows);
      groups_.find_or_add(rows, hash_rows(rows.columns, rows.rows).data<uint64_t>(),
                          numbers.data());
      return numbers;
    };
    return find_groups(partition, index_, by_hash);
  }

  void publish(Rows tightened) const {
    if (spec_.cut_off) {
      spec_.cut_off->publish(key_of(leaders_.cut_offs(tightened), 0, spec_.contest.ordering));
    } else if (spec_.group_cut_offs && !spec_.group_cut_offs->is_abandoned()) {
      spec_.group_cut_offs->publish(take(groups_.keys(), tightened), leaders_.cut_offs(tightened));
    }
  }

  const ContendersSpec& spec_;
  KeyTable groups_;
  DirectIndex index_;
  Leaders leaders_;
  size_t rows_ = 0;
  size_t passed_ = 0;
};

class ContendersTransform : public Transform {
 public:
  ContendersTransform(ContendersSpec spec, QueryContext& context, OperatorProfile& profile)
      : spec_(std::move(spec)),
        context_(context),
        profile_(profile),
        most_bytes_(context.lane_bytes(8, size_t{256} << 20)),
        partition_(spec_.partition, context.lanes()),
        keys_(spec_.keys, context.lanes()),
        lanes_(context.lanes()) {}

  Batch apply(size_t lane, Batch batch) override {
    Lane& own = lanes_[lane];
    Batch output = batch.select(spec_.output);
    if (own.rows_to_rest > 0) {
      own.rows_to_rest -= std::min(own.rows_to_rest, batch.rows);
      profile_.details.count("unexamined_rows", batch.rows);
      return output;
    }
    Batch keys = keys_.evaluate(lane, batch);
    if (const std::optional<RowList> rows = within_cut_off(keys)) {
      output = take(output, *rows);
      if (rows->empty()) return output;
      keys = take(keys, *rows);
    }
    const Batch partition =
        spec_.partition.empty() ? Batch{.rows = keys.rows} : partition_.evaluate(lane, batch);
    // One contest for all lanes has the tighter cut-off, and that lets few rows get this far. But
    // any number can share the first values.
    const bool is_shared =
        spec_.partition.empty() && spec_.contest.ranking != WindowFunction::DenseRank;
    const auto enter = [&](std::optional<Standings>& standings) {
      if (!standings) standings.emplace(spec_, most_bytes_);
      Leaders::Outcome outcome = standings->enter(partition, keys);
      pace(own, standings, batch.rows,
           outcome.has_new_leaders || pays(batch.rows, outcome.contenders.size()));
      return std::move(outcome.contenders);
    };
    const RowList rows =
        is_shared ? mutex_.run([&] { return enter(shared_); }) : enter(own.standings);
    return rows.size() == output.rows ? output : take(output, rows);
  }

 private:
  struct Lane {
    std::optional<Standings> standings;
    /// So many rows pass without a look.
    size_t rows_to_rest = 0;
    /// How many batches in a row were of no use.
    size_t idle_batches = 0;
  };

  /// For each row that it looks at in vain, a lane rests for up to this many.
  static constexpr size_t longest_rest = 16;

  static bool pays(size_t rows, size_t passed) { return passed <= rows / 4 * 3; }

  /// The rows that the cut-off of all lanes leaves, unless that is all of them.
  std::optional<RowList> within_cut_off(const Batch& keys) const {
    const std::shared_ptr<const Key> limit = spec_.cut_off ? spec_.cut_off->key() : nullptr;
    if (!limit) return std::nullopt;
    const Direction direction = spec_.contest.ordering[0].direction;
    RowList rows = true_rows(comes_before(keys.columns[0], limit->front(), direction, true));
    return rows.size() < keys.rows ? std::optional(std::move(rows)) : std::nullopt;
  }

  /// Forgetting and resting only let more rows pass, and the step above is exact.
  void pace(Lane& own, std::optional<Standings>& held, size_t batch_rows, bool was_useful) {
    own.idle_batches = was_useful ? 0 : own.idle_batches + 1;
    own.rows_to_rest = batch_rows * std::min(own.idle_batches / 2, longest_rest);

    const Standings& standings = held.value();
    const size_t bytes = standings.held_bytes();
    if (bytes <= most_bytes_ && !context_.should_spill(bytes)) return;
    // The groups that are frequent, or current, will be back at once.
    if (!pays(standings.rows(), standings.passed())) {
      own.rows_to_rest = standings.rows() * longest_rest;
    }
    held.reset();
    profile_.details.count("restarts");
  }

  ContendersSpec spec_;
  QueryContext& context_;
  OperatorProfile& profile_;
  size_t most_bytes_;
  Projector partition_;
  Projector keys_;
  std::vector<Lane> lanes_;
  StepMutex mutex_;
  std::optional<Standings> shared_;
};

}  // namespace

std::shared_ptr<Transform> make_contenders_transform(ContendersSpec spec, QueryContext& context,
                                                     OperatorProfile& profile) {
  return std::make_shared<ContendersTransform>(std::move(spec), context, profile);
}

}  // namespace riffle
