#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "stages/worker_pool.h"

namespace riffle {

/// Keeps the tightest key of each shared cut-off, and passes it on to the tasks that follow it.
/// Safe to share among threads.
class CutOffBoard {
 public:
  explicit CutOffBoard(const PlanNode& root);

  /// Those that the stage which sends through `sender` publishes or follows, as they are now.
  std::vector<SharedCutOff> used_by(const Plan& sender) const;

  /// `task` started with `known`, and must be removed before it is destroyed.
  void add(TaskLease& task, std::span<const SharedCutOff> known);
  void remove(TaskLease& task);

  void publish(CutOffId id, const Key& key);
  /// Forgets all keys. No task may be running.
  void clear();

 private:
  struct Entry {
    SharedCutOff cut_off;
    std::vector<TaskLease*> followers;
  };

  mutable std::mutex mutex_;
  std::map<CutOffId, Entry> entries_;
};

}  // namespace riffle
