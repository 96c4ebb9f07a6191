#pragma once

#include <memory>
#include <string>
#include <vector>

#include "riffle/cluster.h"
#include "stages/worker_pool.h"

namespace riffle {

/// Workers in other processes, named by their URLs. One that fails to answer is left out, and is
/// probed until it does. Safe to share among threads.
class RemotePool final : public WorkerPool {
 public:
  /// Does not wait for the workers. Throws for bad options, or if Flight cannot be loaded.
  explicit RemotePool(const Cluster& cluster);
  ~RemotePool() override;

  /// Tasks that have started stay where they are.
  void set_workers(const std::vector<std::string>& urls);

  /// Waits only while no worker has answered yet and some still may.
  std::vector<std::string> workers() override;
  std::unique_ptr<TaskLease> start(const std::string& worker, PackedTask task,
                                   std::shared_ptr<MemoryAccount> memory,
                                   TaskObserver& observer) override;
  std::shared_ptr<BatchStream> read(const ReadRequest& request) override;

 private:
  class Roster;

  /// Shared with the threads that probe and call.
  std::shared_ptr<Roster> roster_;
};

}  // namespace riffle
