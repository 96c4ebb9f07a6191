#pragma once

#include <memory>
#include <vector>

#include "columns/ordering.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "expr/expr.h"

namespace riffle {

/// Gives the rows of `input` sorted. `ordering` and `output` are over the columns that `carried`
/// computes from them.
std::shared_ptr<Source> make_sorted_source(std::shared_ptr<Source> input, Exprs carried,
                                           const Ordering& ordering, std::vector<size_t> output,
                                           QueryContext& context);

}  // namespace riffle
