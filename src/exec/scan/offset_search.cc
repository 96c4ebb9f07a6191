#include "exec/scan/offset_search.h"

#include <utility>

namespace riffle {

OffsetSearch::OffsetSearch(std::vector<ScanUnit> groups, const Ordering& ordering, uint64_t offset,
                           Work work)
    : ordering_(ordering), offset_(offset), work_(std::move(work)), queue_(ordering) {
  queue_.push(std::move(groups));
}

Pulled OffsetSearch::step(size_t lane, Waker& waker) {
  return mutex_.run([&](StepMutex::Lock& lock) { return step(lane, waker, lock); });
}

Pulled OffsetSearch::step(size_t lane, Waker& waker, StepMutex::Lock& lock) {
  if (has_finished_) return Exhausted{};
  const bool can_grow = advance() && !queue_.empty();
  // A group that is being divided may hold the next unit in order.
  if (is_dividing_ || (!can_grow && counting_ > 0)) {
    siblings_.add(waker);
    return Blocked{Wait::Sibling};
  }
  if (!can_grow) {
    finish();
    return Exhausted{};
  }
  QueuedUnit next = queue_.pop();
  const ScanUnit& unit = next.unit;
  if (unit.ranges.empty() && !is_skipped_whole(unit)) {
    is_dividing_ = true;
    lock.unlock();
    std::vector<QueuedUnit> parts = work_.divide(unit);
    lock.lock();
    for (QueuedUnit& part : parts) queue_.push(std::move(part));
    is_dividing_ = false;
  } else if (unit.filters.empty() && unit.pass == KeyPass::All) {
    const uint64_t rows = unit.rows();
    counted_.push_back({.queued = std::move(next), .rows = rows});
  } else {
    Counted& entry = counted_.emplace_back(Counted{.queued = std::move(next)});
    ++counting_;
    lock.unlock();
    const uint64_t rows = work_.count(entry.queued.unit, lane);
    lock.lock();
    --counting_;
    entry.rows = rows;
  }
  siblings_.wake_all();
  return Worked{};
}

bool OffsetSearch::is_skipped_whole(const ScanUnit& group) const {
  return group.filters.empty() && within_offset_ == counted_.size() &&
         group.rows() <= offset_ - rows_within_ &&
         (queue_.empty() || compare(group.worst, queue_.best().best, ordering_) < 0);
}

bool OffsetSearch::advance() {
  for (; within_offset_ < counted_.size(); ++within_offset_) {
    const std::optional<uint64_t> rows = counted_[within_offset_].rows;
    if (!rows) return true;
    if (*rows > offset_ - rows_within_) return false;
    rows_within_ += *rows;
  }
  return true;
}

void OffsetSearch::finish() {
  std::optional<Key> boundary;
  if (within_offset_ < counted_.size()) boundary = counted_[within_offset_].queued.unit.best;
  std::vector<QueuedUnit> rest;
  uint64_t skipped = 0;
  for (Counted& entry : counted_) {
    const uint64_t rows = entry.rows.value();
    if (rows == 0 || !boundary || compare(entry.queued.unit.worst, *boundary, ordering_) < 0) {
      skipped += rows;
      if (rows > 0) work_.skip(entry.queued.unit);
    } else {
      rest.push_back(std::move(entry.queued));
    }
  }
  counted_.clear();
  while (!queue_.empty()) rest.push_back(queue_.pop());
  has_finished_ = true;
  work_.finish(std::move(rest), skipped);
  siblings_.wake_all();
}

}  // namespace riffle
