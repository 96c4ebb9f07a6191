#pragma once

#include <memory>
#include <vector>

#include "exec/layout.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"

namespace riffle {

/// The order of rows whose first columns are the keys of `aggregate`.
Ordering ordering_of_groups(const Aggregate& aggregate);

/// Aggregates an `input` whose first columns are the ordered keys, and emits the `output` positions
/// of the keys and results, in that order.
std::shared_ptr<Source> make_streaming_aggregate(std::shared_ptr<BatchStream> input, Layout layout,
                                                 Aggregate aggregate, std::vector<size_t> output,
                                                 QueryContext& context);

}  // namespace riffle
