#pragma once

#include <memory>

#include "exec/operators/handoff.h"
#include "storage/writers/destination.h"

namespace riffle {

/// Writes the rows of `input` to the files of `destination`, which it does not publish. It emits
/// nothing, and counts the rows that it has written in `profile`.
std::shared_ptr<Source> make_copy_source(const CopySpec& spec, Destination& destination,
                                         std::shared_ptr<Handoff> input, QueryContext& context,
                                         OperatorProfile& profile);

}  // namespace riffle
