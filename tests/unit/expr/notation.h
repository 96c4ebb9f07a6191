#pragma once

// Expressions in prefix notation, since the SQL parser lies above this library:
//
//     (+ 1 2.5)   (like s 'a%')   (int8 '7')   (try_date 'x')   (< i32 1e3)
//
// A type's name casts to that type, and a name that is not in parentheses is a column.

#include <string>
#include <string_view>

#include "columns/type.h"
#include "expr/expr.h"

namespace riffle {

/// The columns that the notation knows. A column's id is its position here.
const Schema& test_columns();

ExprPtr parse_expr(std::string_view notation, const std::string& time_zone = "UTC");

}  // namespace riffle
