#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "exec/scan/scan_units.h"

namespace riffle {

/// A unit, and what keeps its group's readers in the ReaderCache.
struct QueuedUnit {
  ScanUnit unit;
  std::shared_ptr<void> readers_hold;
};

/// Units by their bounds, best first.
class UnitQueue {
 public:
  explicit UnitQueue(const Ordering& ordering) : is_worse_{&ordering} {}

  void push(std::vector<ScanUnit> units, const std::shared_ptr<void>& readers_hold = nullptr) {
    for (ScanUnit& unit : units) push({.unit = std::move(unit), .readers_hold = readers_hold});
  }
  void push(QueuedUnit unit) {
    heap_.push_back(std::make_unique<QueuedUnit>(std::move(unit)));
    std::ranges::push_heap(heap_, is_worse_);
  }

  bool empty() const { return heap_.empty(); }
  const ScanUnit& best() const { return heap_.front()->unit; }

  QueuedUnit pop() {
    std::ranges::pop_heap(heap_, is_worse_);
    QueuedUnit best = std::move(*heap_.back());
    heap_.pop_back();
    return best;
  }

 private:
  using Entry = std::unique_ptr<QueuedUnit>;

  struct IsWorse {
    const Ordering* ordering;

    bool operator()(const Entry& a, const Entry& b) const {
      const Key& x = a->unit.best;
      const Key& y = b->unit.best;
      if (const int order = compare(x, y, *ordering)) return order > 0;
      if (x.size() != y.size()) return x.size() > y.size();
      // Where statistics say nothing, follow the files, as the order of ties does.
      const bool is_later = a->unit.group->first_address > b->unit.group->first_address;
      return a->unit.group != b->unit.group && is_later != ordering->back().direction.descending;
    }
  };

  IsWorse is_worse_;
  std::vector<Entry> heap_;
};

}  // namespace riffle
