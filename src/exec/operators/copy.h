#pragma once

#include <memory>

#include "exec/operators/handoff.h"
#include "storage/writers/destination.h"

namespace riffle {

/// Adds a pipeline that writes the rows of `input`, the sink of the last one, to files. It emits
/// nothing, has no sink yet, and counts the rows that it has written in `profile`.
void add_copy(std::vector<Pipeline>& pipelines, std::shared_ptr<Handoff> input,
              const CopySpec& spec, FileMaker& maker, QueryContext& context,
              OperatorProfile& profile);

/// Writes the output of a COPY that had no rows, for which those pipelines made no file.
void write_no_rows(const CopySpec& spec, FileMaker& maker);

}  // namespace riffle
