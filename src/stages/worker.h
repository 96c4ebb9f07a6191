#pragma once

#include <memory>

#include "base/thread_pool.h"
#include "catalog/catalog.h"
#include "stages/worker_pool.h"

namespace riffle {

/// Runs tasks on this process's threads, and keeps their outputs. It is a pool of one worker, which
/// has the empty name, and it is what a worker process serves.
class Worker final : public WorkerPool {
 public:
  /// `catalog` is used only for its cache of footers. `peers` reads the outputs of workers with
  /// other names, and may be null.
  Worker(std::shared_ptr<ThreadPool> threads, std::shared_ptr<Catalog> catalog,
         std::shared_ptr<OutputReader> peers);
  /// It must outlive its leases.
  ~Worker() override;

  /// The threads, memory_limit and temp_directory for the tasks that start from now on.
  void set_resources(const Settings& settings);

  std::vector<std::string> workers() override;
  std::unique_ptr<TaskLease> start(const std::string& worker, PackedTask task,
                                   std::shared_ptr<MemoryAccount> memory,
                                   TaskObserver& observer) override;
  /// Reads any output that it has itself, whatever the worker's name, and asks its peers for
  /// others.
  std::shared_ptr<BatchStream> read(const ReadRequest& request) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace riffle
