#pragma once

#include <optional>
#include <string>

#include "columns/column.h"
#include "expr/build.h"

namespace riffle {

/// Converts as CAST does. Struct fields match by name, and a missing one is NULL.
Column cast(const Column& column, const Type& to, const ExprContext& context,
            OnFailure on_failure = OnFailure::Throw);
Value cast(const Value& value, const Type& to, const ExprContext& context,
           OnFailure on_failure = OnFailure::Throw);

/// The type that two values take when they meet, as in CASE, or nothing if there is none.
std::optional<Type> common_type(const Type& a, const Type& b);

/// Throws a user error, with a suggestion, unless `name` is UTC or a zone of the tz database.
void check_time_zone(const std::string& name);

}  // namespace riffle
