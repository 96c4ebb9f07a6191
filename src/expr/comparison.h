#pragma once

// What comparisons and IN share.

#include "expr/build.h"

namespace riffle {

/// Reads a text constant as the type that it is compared with, and throws if it cannot be. Returns
/// any other expression as it is.
ExprPtr adapt_text(const ExprPtr& expr, const Type& other, const ExprContext& context);

/// The type in which two types are compared. Throws if there is none.
Type comparison_type(const Type& a, const Type& b);

}  // namespace riffle
