#pragma once

#include <memory>
#include <string>

#include "cluster/peers.h"
#include "stages/worker_pool.h"

namespace riffle {

/// WorkerPool::start, on the worker at `url`.
std::unique_ptr<TaskLease> start_remote(std::shared_ptr<Peers> peers, std::string url,
                                        PackedTask task, std::shared_ptr<MemoryAccount> memory,
                                        TaskObserver& observer);

}  // namespace riffle
