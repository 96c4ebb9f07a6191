#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "exec/scan/group_pruner.h"
#include "exec/scan/scan.h"
#include "exec/scan/scan_state.h"
#include "exec/scan/unit_queue.h"

namespace riffle {
namespace {

/// Each lane takes the unit with the best bound, until the cut-off rules out all that are left.
class BestFirstScan : public Source {
 public:
  BestFirstScan(const PlanNode& node, const RuntimeFilters& runtime,
                std::shared_ptr<const CutOff> cut_off, std::shared_ptr<GroupCutOffs> group_cut_offs,
                QueryContext& context, OperatorProfile& profile)
      : state_(node, runtime, context, profile),
        cut_off_(std::move(cut_off)),
        wanted_(std::get<Scan::BestFirst>(node.as<Scan>()->order).wanted),
        planner_(state_.spec(), {.most_rows = state_.rows_per_share()}, context.counters),
        cache_(std::min(context.settings.memory_limit / 8, size_t{256} << 20), context),
        lanes_(context.lanes()),
        queue_(state_.spec().ordering) {
    if (group_cut_offs) {
      pruner_.emplace(*node.as<Scan>(), state_.spec(), std::move(group_cut_offs), context.counters);
    }
    std::vector<ScanUnit> groups = state_.groups(planner_);
    if (ReadAhead* ahead = state_.read_ahead()) ahead->follow(planner_, groups, cut_off_.get());
    queue_.push(std::move(groups));
  }

  Pulled pull(size_t lane, Waker& waker) override {
    Lane& own = lanes_[lane];
    if (own.queued) return read_batch(lane);

    std::unique_lock lock(mutex_);
    if (queue_.empty() || cut_off_->excludes(queue_.best().best)) {
      if (dividing_ == 0) return finish();
      siblings_.add(waker);
      return Blocked{Wait::Sibling};
    }
    QueuedUnit next = queue_.pop();
    const RowGroup& group = *next.unit.group;
    if (!next.unit.ranges.empty()) {
      lock.unlock();
      // Taken from the back, in the order that ties have.
      if (!state_.spec().ordering.back().direction.descending)
        std::ranges::reverse(next.unit.ranges);
      own = {.queued = std::move(next), .readers = cache_.take(group)};
      return read_batch(lane);
    }
    ++dividing_;
    lock.unlock();
    std::vector<ScanUnit> units = divide(next.unit);
    lock.lock();
    queue_.push(std::move(units), cache_.keep_while_held(group));
    --dividing_;
    siblings_.wake_all();
    return Worked{};
  }

 private:
  struct Lane {
    std::optional<QueuedUnit> queued;
    GroupReaders readers;
  };

  /// Whatever has met no other fate by now is beyond the cut-off.
  Exhausted finish() const {
    if (const std::span<const RowGroup> groups = state_.spec().table.groups(); !groups.empty()) {
      const uint64_t rows =
          groups.back().first_address + groups.back().rows - groups[0].first_address;
      state_.spec().note(Fate::CutOff, groups[0], {.begin = 0, .end = rows});
    }
    return {};
  }

  /// The units of a row group that are still worth reading.
  std::vector<ScanUnit> divide(const ScanUnit& whole) {
    const RowRange rows{.begin = 0, .end = whole.group->rows};
    if (pruner_) {
      GroupReaders readers = cache_.take(*whole.group);
      if (pruner_->excludes(whole, rows, readers)) return {};
      cache_.put(std::move(readers));
    }
    std::vector<ScanUnit> units = state_.pages(planner_, whole, rows);
    std::erase_if(units, [&](const ScanUnit& unit) { return cut_off_->excludes(unit.best); });
    return pruner_ && pruner_->has_given_up() ? in_stored_order(units, whole) : units;
  }

  /// Where every row will be read, going by bounds would only decompress many pages twice.
  std::vector<ScanUnit> in_stored_order(std::span<const ScanUnit> units,
                                        const ScanUnit& whole) const {
    std::vector<ScanUnit> shares;
    for (const ScanUnit& unit : units) {
      if (shares.empty() || shares.back().rows() >= state_.rows_per_share())
        shares.push_back(whole);
      std::ranges::copy(unit.ranges, std::back_inserter(shares.back().ranges));
    }
    if (state_.spec().ordering.back().direction.descending) {
      for (ScanUnit& share : shares) std::ranges::reverse(share.ranges);
    }
    return shares;
  }

  Piece read_batch(size_t lane) {
    Lane& own = lanes_[lane];
    ScanUnit& unit = own.queued.value().unit;
    Piece piece{.sequence = next_sequence_++};
    if (cut_off_->excludes(unit.best)) {
      unit.ranges.clear();
    } else if (pruner_ && pruner_->excludes(unit, unit.ranges.back(), own.readers)) {
      unit.ranges.pop_back();
    } else {
      piece.batch = state_.scanner(lane).read(unit, unit.ranges.back(), own.readers,
                                              {.cut_off = cut_off_.get(), .wanted = wanted_},
                                              state_.spec().output);
      unit.ranges.pop_back();
    }
    if (unit.ranges.empty()) {
      cache_.put(std::move(own.readers));
      own = {};
    }
    return piece;
  }

  ScanState state_;
  std::shared_ptr<const CutOff> cut_off_;
  std::optional<uint64_t> wanted_;
  UnitPlanner planner_;
  std::optional<GroupPruner> pruner_;
  ReaderCache cache_;
  std::vector<Lane> lanes_;
  std::atomic<uint64_t> next_sequence_ = 0;

  std::mutex mutex_;
  UnitQueue queue_;
  /// How many lanes are dividing a group into units.
  size_t dividing_ = 0;
  WaitList siblings_;
};

}  // namespace

std::shared_ptr<Source> make_best_first_scan(const PlanNode& node, const RuntimeFilters& runtime,
                                             std::shared_ptr<const CutOff> cut_off,
                                             std::shared_ptr<GroupCutOffs> group_cut_offs,
                                             QueryContext& context, OperatorProfile& profile) {
  return std::make_shared<BestFirstScan>(node, runtime, std::move(cut_off),
                                         std::move(group_cut_offs), context, profile);
}

}  // namespace riffle
