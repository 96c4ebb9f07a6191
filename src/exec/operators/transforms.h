#pragma once

// Expressions here have positions for column ids.

#include <memory>

#include "exec/pipeline.h"
#include "expr/expr.h"

namespace riffle {

/// Emits the columns at `output` of the rows for which `predicate` is true.
std::shared_ptr<Transform> make_filter_transform(ExprPtr predicate, std::vector<size_t> output,
                                                 size_t lanes);

std::shared_ptr<Transform> make_project_transform(Exprs exprs, size_t lanes);

}  // namespace riffle
