#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "base/thread_pool.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"

namespace riffle {

/// Runs a query's pipelines as tasks on a pool. The first error raises the context's stop signal
/// and ends them all.
class Execution {
 public:
  /// Starts at once, and wakes `on_end` when every task has ended. The references must outlive it.
  /// A pipeline comes after its feeders.
  Execution(std::vector<Pipeline> pipelines, QueryContext& context, Profile& profile,
            ThreadPool& pool, Waker& on_end);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  /// Ends all tasks early, and waits for them. Not for the pool's threads.
  void stop();

  /// Raises `reason`, and ends all tasks early without waiting for them. For any thread.
  void interrupt(const Error& reason);

  bool has_ended() const;

 private:
  class Task;
  struct Running;

  void task_ended();

  QueryContext& context_;
  Profile& profile_;
  ThreadPool& pool_;
  Waker& on_end_;
  std::vector<std::unique_ptr<Running>> pipelines_;

  mutable std::mutex mutex_;
  std::condition_variable ended_;
  size_t live_tasks_ = 0;
};

}  // namespace riffle
