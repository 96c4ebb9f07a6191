#pragma once

// What comparisons and IN share.

#include "expr/build.h"

namespace riffle {

/// Reads a text constant as the type that it is compared with, and throws if it cannot be. Returns
/// any other expression as it is.
ExprPtr adapt_text(const ExprPtr& expr, const Type& other, const ExprContext& context);

/// The type in which two types are compared. Throws if there is none.
Type comparison_type(const Type& a, const Type& b);

/// The comparison that plans show as `symbol`.
std::optional<Comparison> comparison_named(std::string_view symbol);

/// There is at least one of `constants`. They have the type of `needle`, which is not nested, and
/// none is NULL.
ExprPtr make_in_constants(ExprPtr needle, std::vector<Value> constants);

}  // namespace riffle
