#pragma once

#include <memory>
#include <vector>

#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "expr/expr.h"

namespace riffle {

/// Repeats each row for every element of the longest of its `lists`. `output` has positions among
/// the input's columns followed by the elements of each list.
std::shared_ptr<Transform> make_unnest_transform(Exprs lists, std::vector<size_t> output,
                                                 const QueryContext& context);

}  // namespace riffle
