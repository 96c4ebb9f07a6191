#pragma once

// Sources that give the rows of several streams, which lanes may take from at the same time.

#include <memory>
#include <vector>

#include "exec/exchange_layout.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"

namespace riffle {

/// Takes from whichever stream has rows, and favours none.
std::shared_ptr<Source> make_unordered_receiver(std::vector<std::shared_ptr<BatchStream>> streams);

/// Gives all rows of one stream, in order, before those of the next.
std::shared_ptr<Source> make_in_turn_receiver(std::vector<std::shared_ptr<BatchStream>> streams);

/// Collects all rows, sorts them, and emits the columns at `output`. Rows that tie come as a merge
/// would give them: in the order of the streams.
std::shared_ptr<Source> make_sorting_receiver(std::vector<std::shared_ptr<BatchStream>> streams,
                                              const ExchangeLayout& layout,
                                              std::vector<size_t> output, QueryContext& context);

}  // namespace riffle
