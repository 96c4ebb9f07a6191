#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "cluster/arrivals.h"
#include "cluster/peers.h"
#include "stages/worker.h"

namespace riffle {

/// Serves a Worker, as protocol.h describes, from when it is made until it is destroyed.
class WorkerService final : private net::Service, private OutputReader {
 public:
  /// Of `resources`, only threads, memory_limit and temp_directory count.
  WorkerService(const net::Address& address, const net::Options& options,
                const Settings& resources);
  ~WorkerService() override;

  uint16_t port() const { return server_->port(); }

 private:
  arrow::Status exchange(const std::vector<std::string>& path, net::Duplex& client) override;
  arrow::Result<std::shared_ptr<arrow::RecordBatchReader>> get(
      std::string_view ticket, std::function<bool()> is_cancelled) override;
  /// For its tasks: an output that the worker does not have, or not yet.
  std::shared_ptr<BatchStream> read(const ReadRequest& request) override;

  void hold_lease(const std::string& output, net::Duplex& coordinator);

  const std::shared_ptr<MemoryBudget> budget_;
  const std::shared_ptr<Peers> peers_;
  Worker worker_;
  Arrivals arrivals_;

  std::mutex mutex_;
  /// What coordinators have called this worker.
  std::set<std::string> own_names_;

  /// Last, so that no call outlives the rest.
  std::unique_ptr<net::Server> server_;
};

}  // namespace riffle
