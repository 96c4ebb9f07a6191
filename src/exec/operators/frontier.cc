#include "exec/operators/frontier.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "exec/operators/spilled_run.h"

namespace riffle {
namespace {

auto worse_bound(const Ordering& ordering) {
  return [&](const Unit& a, const Unit& b) { return starts_before(b.bound, a.bound, ordering); };
}

}  // namespace

Frontier::Frontier(Ordering ordering, std::vector<size_t> output, std::shared_ptr<CutOff> cut_off,
                   QueryContext& context)
    : ordering_(std::move(ordering)),
      cut_off_(std::move(cut_off)),
      context_(context),
      slices_(std::move(output), context.settings.sorted_selection_merge_block_size,
              context.lanes()) {}

void Frontier::add(Opened opened) {
  mutex_.run([&] { insert(std::move(opened)); });
}

void Frontier::start(RowWindow window) {
  mutex_.run([&] {
    left_ = window;
    is_started_ = true;
    waiting_.wake_all();
  });
}

Pulled Frontier::pull(size_t lane, Waker& waker) {
  if (slices_.has_more(lane)) return slices_.next(lane);
  return mutex_.run([&](Lock& lock) { return step(lane, waker, lock); });
}

Pulled Frontier::step(size_t lane, Waker& waker, Lock& lock) {
  if (!is_started_) {
    waiting_.add(waker);
    return Blocked{Wait::Input};
  }
  if (!unopened_.empty() && cut_off_->excludes(unopened_.front().bound)) unopened_.clear();
  // Counting visits every run, so among many runs it is done only now and then.
  constexpr size_t runs_per_open = 32;
  if (opens_since_count_ < runs_.count() / runs_per_open && may_open() && !should_spill()) {
    ++opens_since_count_;
    open(pop_best(), lane, lock);
    return Worked{};
  }
  if (std::exchange(opens_since_count_, 0) > 0) enforce_limit();
  const Key* bound = frontier();
  const size_t ready = bound != nullptr ? runs_.count_before(*bound) : runs_.rows();
  if (left_.limit == 0 || (ready == 0 && bound == nullptr)) {
    waiting_.wake_all();
    return Exhausted{};
  }

  if (left_.offset > 0 && ready > 0) {
    const size_t skipped = std::min(left_.offset, ready);
    runs_.take_best(skipped, skipped, bound);
    left_.offset -= skipped;
    return Worked{};
  }
  const bool is_short_of_memory = should_spill();
  const size_t worth_a_slice = std::min(slice_rows_, left_.limit.value_or(slice_rows_));
  if (ready >= worth_a_slice || (ready > 0 && (is_short_of_memory || !may_open()))) {
    return emit_slice(ready, lane, lock);
  }
  if (!may_open()) {
    waiting_.add(waker);
    return Blocked{Wait::Sibling};
  }
  open(is_short_of_memory ? spill_open_runs() : pop_best(), lane, lock);
  return Worked{};
}

const Key* Frontier::frontier() const {
  const Key* best = unopened_.empty() ? nullptr : &unopened_.front().bound;
  for (const auto& [ticket, bound] : opening_) {
    if (best == nullptr || starts_before(bound, *best, ordering_)) best = &bound;
  }
  return best;
}

bool Frontier::may_open() const {
  return !unopened_.empty() &&
         (opening_.empty() || next_ticket_ - opening_.begin()->first < read_ahead_);
}

bool Frontier::should_spill() const {
  // Each spill must put several runs in the place of one, or the merge would never end.
  constexpr size_t fewest_runs = 4;
  return std::min(runs_since_spill_, runs_.count()) >= fewest_runs &&
         context_.should_spill(runs_.bytes() / context_.lanes() / fewest_runs);
}

void Frontier::open(Unit unit, size_t lane, Lock& lock) {
  const uint64_t ticket = next_ticket_++;
  opening_.emplace(ticket, std::move(unit.bound));
  lock.unlock();
  Opened opened = std::exchange(unit.open, nullptr)(lane);
  lock.lock();
  opening_.erase(ticket);
  constexpr size_t most_ahead_per_lane = 4;
  // Without a limit, no cut-off makes needless reads cheap, and yet the reader may soon have
  // enough.
  constexpr uint64_t opens_per_step = 4;
  // With one, the first rows that are read may be enough, and dividing a unit reads none.
  const bool only_divided = opened.runs.empty() && !opened.units.empty();
  if ((left_.limit && !only_divided) || (ticket + 1) % opens_per_step == 0) {
    read_ahead_ = std::min(read_ahead_ + 1, most_ahead_per_lane * context_.lanes());
  }
  insert(std::move(opened));
  if (opens_since_count_ == 0) enforce_limit();
  waiting_.wake_all();
}

Pulled Frontier::emit_slice(size_t ready, size_t lane, Lock& lock) {
  const size_t block_rows = context_.settings.sorted_selection_merge_block_size;
  const size_t largest = runs_.rows_in(slice_bytes(context_));
  size_t most = std::min({ready, largest, std::max(block_rows, 2 * slice_rows_)});
  most = std::min(most, left_.limit.value_or(most));
  // An exact cut takes longer to find, and only the last slice needs one.
  const size_t fewest = most == ready || most == left_.limit ? most : most - most / 2;
  std::vector<SortedRun> runs = runs_.take_best(fewest, most, frontier());
  // Rows that were left behind must not wait for more units to open.
  if (most < ready) opens_since_count_ = std::numeric_limits<size_t>::max();
  for (const SortedRun& run : runs) {
    if (left_.limit) *left_.limit -= run.size();
  }
  slice_rows_ = std::min(std::max(2 * slice_rows_, most), largest - largest / 2);
  const uint64_t sequence = next_sequence_++;
  waiting_.wake_all();
  lock.unlock();
  return slices_.start(lane, std::move(runs), sequence);
}

Unit Frontier::pop_best() {
  std::ranges::pop_heap(unopened_, worse_bound(ordering_));
  Unit best = std::move(unopened_.back());
  unopened_.pop_back();
  return best;
}

/// A unit that holds the open runs, and writes them out when it is opened.
Unit Frontier::spill_open_runs() {
  runs_since_spill_ = 0;
  const auto runs = std::make_shared<OpenRuns>(std::exchange(runs_, {}));
  return {.bound = runs->first_key(), .open = [runs, this](size_t /*lane*/) {
            return Opened{.units = {spill(std::move(*runs), context_)}};
          }};
}

void Frontier::insert(Opened opened) {
  for (SortedRun& run : opened.runs) runs_.add(std::move(run));
  if (is_started_) runs_since_spill_ += opened.runs.size();
  for (Unit& unit : opened.units) {
    unopened_.push_back(std::move(unit));
    std::ranges::push_heap(unopened_, worse_bound(ordering_));
  }
}

void Frontier::enforce_limit() {
  const std::optional<uint64_t> wanted = left_.end();
  if (!wanted || *wanted == 0 || runs_.rows() < *wanted) return;
  runs_.truncate(*wanted);
  cut_off_->publish(runs_.last_key());
}

}  // namespace riffle
