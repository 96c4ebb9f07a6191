#pragma once

// Plain calls see the input's rows. Each kind of DISTINCT call has an aggregation of its own, by
// the keys and its arguments, and sees the groups of that.
//
//     input -+------------------------------+-> all calls -> output
//            +-> by (keys, x) -> its groups +

#include <vector>

#include "exec/aggregate/feed.h"
#include "exec/layout.h"
#include "exec/operators/blocking.h"

namespace riffle {

/// How rows reach the calls of one Aggregate.
struct Routes {
  /// The input's feed of one DISTINCT's aggregation, and the feed that the groups of that make.
  struct Distinct {
    Feed in;
    Feed out;
  };

  Routes(const Aggregate& aggregate, const Layout& input, QueryContext& context);

  /// The hash aggregation, with a pass for each of `distincts`. It fills the feeds' stores, so
  /// there can be only one. It emits the `output` positions of the keys and results.
  Blocking hashed(std::vector<size_t> output, QueryContext& context) const;

  Feed plain;
  std::vector<Distinct> distincts;

 private:
  void add_distinct(const AggregateCall& call, size_t function, QueryContext& context);
};

}  // namespace riffle
