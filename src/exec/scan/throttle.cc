#include "exec/scan/throttle.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "columns/row_sort.h"

namespace riffle {
namespace {

constexpr uint64_t first_round_factor = 10;
/// A cut-off that passes no more than this share of the rows needs no further help.
constexpr double useful_selectivity = 0.1;

uint64_t saturated_product(uint64_t rows, uint64_t factor) {
  return std::min(rows, std::numeric_limits<uint64_t>::max() / factor) * factor;
}

}  // namespace

Throttle::Throttle(std::shared_ptr<Source> scan, Options options, const QueryContext& context,
                   OperatorProfile& profile)
    : scan_(std::move(scan)),
      options_(std::move(options)),
      settings_(context.settings),
      profile_(profile),
      keys_({options_.cut.key.expr}, context.lanes()),
      has_stopped_(settings_.back_pressure_max_rounds == 0 ||
                   settings_.back_pressure_throttle_time_upper_bound == 0),
      lanes_(context.lanes()) {
  profile_.details.count("throttle_rounds", 0);
  profile_.details.count("throttle_pauses", 0);
  profile_.details.set({"throttle_selectivity", 1.0});
}

Pulled Throttle::pull(size_t lane, Waker& waker) {
  if (has_stopped_) return lanes_[lane].held ? take_held(lane) : scan_->pull(lane, waker);
  return mutex_.run([&](Lock& lock) { return step(lane, waker, lock); });
}

Pulled Throttle::step(size_t lane, Waker& waker, Lock& lock) {
  Lane& own = lanes_[lane];
  if (rounds_ == 0) begin_round(saturated_product(options_.wanted, first_round_factor));
  if (std::exchange(own.is_in_flight, false)) waiting_.wake_all();
  if (pauses(waker)) return Blocked{Wait::Consumer};
  if (!own.held) return read(lane, waker, lock);
  lock.unlock();
  Piece piece = take_held(lane);
  lock.lock();
  return release(lane, std::move(piece), lock);
}

void Throttle::begin_round(uint64_t rows) {
  ++rounds_;
  profile_.details.count("throttle_rounds");
  round_rows_ = rows_left_ = rows;
  cut_off_at_start_ = options_.cut.cut_off->key();
  resume_micros_.reset();
}

bool Throttle::pauses(Waker& waker) {
  if (has_stopped_ || rows_left_ > 0) return false;
  const int64_t now = steady_micros();
  if (is_drained(waker) || options_.cut.cut_off->has_moved(cut_off_at_start_, waker) ||
      (resume_micros_ && now >= *resume_micros_)) {
    end_round();
    return false;
  }
  if (!resume_micros_) {
    profile_.details.count("throttle_pauses");
    resume_micros_ = now + static_cast<int64_t>(settings_.back_pressure_throttle_time_upper_bound *
                                                1000 / settings_.back_pressure_max_rounds);
  }
  waiting_.add(waker);
  alarm_.wake_by(*resume_micros_, waker);
  return true;
}

bool Throttle::is_drained(Waker& waker) {
  return std::ranges::none_of(lanes_, &Lane::is_in_flight) &&
         (!backlog_ || backlog_->is_drained(waker));
}

void Throttle::end_round() {
  double selectivity = 1;
  if (sample_.size() > 0) {
    selectivity =
        static_cast<double>(passing(sample_).size()) / static_cast<double>(sample_.size());
  }
  profile_.details.set({"throttle_selectivity", selectivity});
  if (selectivity <= useful_selectivity || rounds_ == settings_.back_pressure_max_rounds) {
    sample_ = {};
    has_stopped_ = true;
  } else {
    begin_round(saturated_product(round_rows_, 2));
  }
  waiting_.wake_all();
}

Pulled Throttle::read(size_t lane, Waker& waker, Lock& lock) {
  // One batch may well fill the round, so lanes join in only as more reads prove necessary.
  constexpr size_t reads_per_lane = 2;
  if (!has_stopped_ && reading_lanes_ > finished_reads_ / reads_per_lane) {
    waiting_.add(waker);
    return Blocked{Wait::Sibling};
  }
  ++reading_lanes_;
  lock.unlock();
  const bool had_cut_off = options_.cut.cut_off->key() != nullptr;
  Pulled pulled = scan_->pull(lane, waker);
  auto* piece = std::get_if<Piece>(&pulled);
  const bool has_rows = piece != nullptr && piece->batch.rows > 0;
  Column keys = has_rows ? key(lane, piece->batch) : Column();
  lock.lock();
  --reading_lanes_;
  ++finished_reads_;
  waiting_.wake_all();
  if (!has_rows) return pulled;
  if (sample_.size() == 0 || (!had_cut_off && keys.size() > sample_.size())) {
    sample_ = std::move(keys);
  }
  return release(lane, std::move(*piece), lock);
}

Piece Throttle::release(size_t lane, Piece piece, Lock& lock) {
  if (has_stopped_) return piece;
  Lane& own = lanes_[lane];
  const size_t all = piece.batch.rows;
  const size_t rows = std::min<uint64_t>(all, rows_left_);
  rows_left_ -= rows;
  own.is_in_flight = rows > 0;
  lock.unlock();
  if (rows == all) return piece;

  Batch batch = std::move(piece.batch);
  if (options_.may_reorder && rows > 0) {
    // The best rows give the tightest cut-off.
    const Batch keys{.columns = {key(lane, batch)}, .rows = all};
    batch = take(batch, sorted_rows(keys, {{.direction = options_.cut.key.direction}}, all));
  }
  own.held = {
      .batch = batch.slice(rows, all - rows), .sequence = piece.sequence, .is_last = piece.is_last};
  return {.batch = batch.slice(0, rows), .sequence = piece.sequence, .is_last = false};
}

RowList Throttle::passing(const Column& keys) const {
  const std::shared_ptr<const Key> limit = options_.cut.cut_off->key();
  if (!limit) return RowList::identity(keys.size());
  return true_rows(comes_before(keys, limit->front(), options_.cut.key.direction, true));
}

Piece Throttle::take_held(size_t lane) {
  Piece piece = std::exchange(lanes_[lane].held, std::nullopt).value();
  piece.batch = take(piece.batch, passing(key(lane, piece.batch)));
  return piece;
}

}  // namespace riffle
