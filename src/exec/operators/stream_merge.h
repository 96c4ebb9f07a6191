#pragma once

#include <memory>
#include <vector>

#include "columns/ordering.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"

namespace riffle {

/// Merges `inputs`, each of which is in `ordering`, and emits the columns at `output` in blocks of
/// at most `block_rows`. Rows that tie come in the order of the inputs.
///
/// It reads, and waits for, only the input that is furthest behind. So it holds about one batch of
/// each input, and a slice for each lane.
std::shared_ptr<Source> make_stream_merge(const std::vector<std::shared_ptr<BatchStream>>& inputs,
                                          Ordering ordering, std::vector<size_t> output,
                                          size_t block_rows, QueryContext& context);

}  // namespace riffle
