#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/memory.h"
#include "exec/pipeline.h"
#include "stages/messages.h"

namespace riffle {

/// Hears from one task, on any thread. No call may wait for a task.
class TaskObserver {
 public:
  virtual ~TaskObserver() = default;

  virtual void published(CutOffId id, const Key& key) = 0;
  /// Called once, however the task ends, unless its lease is destroyed first.
  virtual void ended(TaskReport report) = 0;
  /// The task has ended, and its output has since been lost with its worker.
  virtual void lost(const Error& cause) = 0;
};

/// Keeps a task and its output alive. Destroying it ends the task, frees the output, and waits
/// until the observer will hear nothing more, so that is not for a thread that runs tasks.
class TaskLease {
 public:
  virtual ~TaskLease() = default;

  // Neither waits, and any thread may call them.
  virtual void tighten(CutOffId id, const Key& key) = 0;
  /// Ends the task early. It still reports.
  virtual void stop() = 0;
};

/// Reads the outputs of tasks. Safe to share among threads.
class OutputReader {
 public:
  virtual ~OutputReader() = default;

  /// Does not wait. The stream ends only if it has given all rows, and throws LostOutput if it
  /// cannot. Destroying it tells the sender that it need not go on. Several threads may take from
  /// it at once.
  virtual std::shared_ptr<BatchStream> read(const ReadRequest& request) = 0;
};

/// Where tasks run: on this process's threads, or in other processes.
class WorkerPool : public OutputReader {
 public:
  /// The names of those that can be reached now. Throws if there are none.
  virtual std::vector<std::string> workers() = 0;

  /// Does not wait for the task, and reports any failure through `observer`, which must outlive the
  /// lease. What the task holds in this process is charged to `memory`.
  virtual std::unique_ptr<TaskLease> start(const std::string& worker, PackedTask task,
                                           std::shared_ptr<MemoryAccount> memory,
                                           TaskObserver& observer) = 0;
};

}  // namespace riffle
