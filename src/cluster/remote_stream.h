#pragma once

#include <memory>

#include "cluster/peers.h"
#include "stages/worker_pool.h"

namespace riffle {

/// OutputReader::read, from the worker that the request names.
std::shared_ptr<BatchStream> read_remote(std::shared_ptr<Peers> peers, const ReadRequest& request);

}  // namespace riffle
