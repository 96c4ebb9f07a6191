#pragma once

#include <functional>

#include "columns/bounds.h"
#include "expr/expr.h"

namespace riffle {

using BoundsOfColumn = std::function<const Bounds&(ColumnId)>;

/// Safe bounds of an expression, from those of its columns. Monotone functions map bounds to
/// bounds; whatever is not understood gives "anything". Never throws.
Bounds bounds_of(const Expr& expr, const BoundsOfColumn& columns);

enum class Matches : uint8_t { None, Some, All };

/// For which rows a predicate is true. Some means that the bounds prove neither of the others.
Matches matches(const Expr& predicate, const BoundsOfColumn& columns);

/// Whether bounds_of can say anything about `expr`, so that statistics are worth reading for it.
bool has_bounds(const Expr& expr);

}  // namespace riffle
