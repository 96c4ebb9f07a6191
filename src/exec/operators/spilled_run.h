#pragma once

#include "exec/operators/open_runs.h"
#include "exec/query_context.h"

namespace riffle {

/// The bytes of one slice of a merge.
size_t slice_bytes(const QueryContext& context);

/// Merges `runs`, which must have rows, into the spill file. Opening the unit that it returns reads
/// one block back, and gives a unit for the rest.
Unit spill(OpenRuns runs, QueryContext& context);

}  // namespace riffle
