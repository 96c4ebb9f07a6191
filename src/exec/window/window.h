#pragma once

#include <memory>
#include <vector>

#include "columns/ordering.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "expr/window_call.h"

namespace riffle {

/// A window over batches. All its expressions are constants or columns of those.
struct WindowSpec {
  Ordering partition;
  std::vector<OrderKey> order;
  std::vector<WindowCall> calls;
  /// Positions among the columns of a batch followed by the results of the calls.
  std::vector<size_t> output;
  /// Whether the input comes from elsewhere than a sort, so that its order is worth a check.
  bool checks_order = false;
};

/// `input` gives rows in the order of the partition and order keys, and they leave in that order.
std::shared_ptr<Source> make_window_source(WindowSpec spec, std::shared_ptr<BatchStream> input,
                                           QueryContext& context);

}  // namespace riffle
