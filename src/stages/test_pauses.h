#pragma once

// For fault tests, which must catch a worker in one phase of a query.
//
// If the variable RIFFLE_TEST_PAUSES names a folder, a file in it called scan, exchange, fetch or
// barrier arms that phase. The first process to reach it renames the file to PHASE.PID, and stops
// itself with SIGSTOP. The file may hold a number of batches that an operator first lets pass.

#include <span>

#include "exec/pipeline.h"

namespace riffle {

/// The phase `barrier`: a task's stored inputs are complete, and it has read none of them.
void pause_at_barrier();

/// The other phases: such an operator has a batch that it has not yet passed on.
void add_pauses(std::span<Pipeline> pipelines);

}  // namespace riffle
