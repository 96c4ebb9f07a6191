#pragma once

#include <memory>

#include "exec/operators/handoff.h"
#include "plan/plan.h"

namespace riffle {

/// Emits the columns at `output` of `window` of the rows.
std::shared_ptr<Source> make_limit_source(std::shared_ptr<Handoff> input, RowWindow window,
                                          std::vector<size_t> output);

}  // namespace riffle
