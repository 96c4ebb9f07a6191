#pragma once

// An aggregation runs in two phases that meet in a PartialStore.

#include <memory>
#include <vector>

#include "exec/aggregate/partial_store.h"
#include "exec/pipeline.h"

namespace riffle {

/// Some rows that reach an aggregation, and which of its functions are to see them. An expression
/// may read one column past the batch's last: the row's place in the stream, as a BIGINT.
struct Feed {
  struct Update {
    size_t function = 0;
    Exprs args;
    /// The rows that this rejects still make groups. May be null.
    ExprPtr filter;
  };

  std::shared_ptr<PartialStore> store;
  /// The rows that this rejects do not. May be null.
  ExprPtr filter;
  Exprs keys;
  std::vector<Update> updates;
  bool reads_places = false;
};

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
