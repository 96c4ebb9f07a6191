#pragma once

#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "base/alarm.h"
#include "exec/stage_links.h"
#include "stages/worker_pool.h"

namespace riffle {

/// Carries cut-offs between one task and the others. Safe to share among threads.
class CutOffRelay : private Waker {
 public:
  explicit CutOffRelay(TaskObserver& observer) : observer_(&observer) {}

  /// Makes the task's copies of `shared`. Call it once.
  CutOffs open(std::span<const SharedCutOff> shared);

  /// Takes another task's key, even before open(). The observer does not hear of it.
  void tighten(CutOffId id, const Key& key);

  /// Tells the observer what it has not heard yet, and then nothing more.
  void close();

 private:
  void adopt(CutOffId id, const Key& key);
  void published(CutOffId id, const Key& key);
  void wake() override;
  void tell();

  /// Never held while the observer is called, since that may call tighten().
  std::mutex cut_offs_mutex_;
  std::optional<CutOffs> cut_offs_;
  std::vector<std::pair<CutOffId, Key>> early_keys_;

  std::mutex telling_;
  TaskObserver* observer_;
  /// The tightest key that this task has published, for the cut-offs where that is news.
  std::map<CutOffId, Key> untold_;
  std::map<CutOffId, Ordering> orderings_;
  uint64_t times_told_ = 0;
  int64_t told_micros_ = 0;
  Alarm alarm_;
};

}  // namespace riffle
