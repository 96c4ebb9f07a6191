#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "stages/worker_pool.h"

namespace riffle {

/// What the task `receiver` asks of the senders of `exchange`, in their order: one request for
/// each, or one for each of its reads if the rows are ordered.
std::vector<ReadRequest> read_requests(const PlanNode& exchange, uint32_t receiver,
                                       std::span<const OutputHandle> senders);

/// Opens the streams that one task reads. It must outlive them.
class Inputs {
 public:
  Inputs(const TaskSpec& task, OutputReader& reader) : task_(task), reader_(reader) {}

  std::vector<std::shared_ptr<BatchStream>> open(const PlanNode& exchange);

  /// Tells the senders of `exchange` not to wait for this task, unless it has been opened.
  void decline(const PlanNode& exchange);

  /// The output whose loss was thrown as `error`, if any. Safe to call on any thread.
  std::optional<OutputHandle> lost_by(const Error& error);

 private:
  class Watched;

  const TaskSpec& task_;
  OutputReader& reader_;
  std::set<StageId> opened_;
  std::mutex mutex_;
  std::vector<LostOutput> losses_;
};

}  // namespace riffle
