#pragma once

#include <array>
#include <memory>

#include "columns/cut_off.h"
#include "exec/merge_join/merge_spec.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"

namespace riffle {

// A `side` is an index into the inputs of the plan's node.

/// Projects an input to what the join needs of it, and checks the order within each batch.
std::shared_ptr<Transform> make_merge_input(const MergeSpec& spec, size_t side, size_t lanes);

struct MergeInput {
  /// Rows that went through make_merge_input().
  std::shared_ptr<BatchStream> rows;
  /// If it is not null, it is told the leading key that the rows have to reach.
  std::shared_ptr<CutOff> skip;
};

/// Emits its rows in the order of their keys. The context must outlive it.
std::shared_ptr<Source> make_merge_join(MergeSpec spec, const std::array<MergeInput, 2>& sides,
                                        QueryContext& context);

}  // namespace riffle
