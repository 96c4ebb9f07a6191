#pragma once

// An aggregation runs in two phases that meet in a PartialStore.

#include <memory>
#include <vector>

#include "exec/aggregate/feed.h"
#include "exec/pipeline.h"

namespace riffle {

/// Each lane aggregates what it gets, for each feed, and moves its groups to the feed's store
/// whenever they outgrow its share of memory.
std::shared_ptr<Sink> make_partial_phase(std::vector<Feed> feeds, QueryContext& context);

/// Each lane merges one partition at a time, and emits the `output` positions of the keys and
/// results.
std::shared_ptr<Source> make_final_phase(std::shared_ptr<PartialStore> store,
                                         std::vector<size_t> output, QueryContext& context);

/// Emits nothing, but merges the groups of one store into another and checks their number, so that
/// a query with too many fails before it has given any.
std::shared_ptr<Source> make_counting_phase(std::shared_ptr<PartialStore> from,
                                            std::shared_ptr<PartialStore> to,
                                            QueryContext& context);

}  // namespace riffle
