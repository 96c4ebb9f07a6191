#pragma once

#include "columns/value.h"
#include "syntax/ast.h"

namespace riffle::binding {

/// A whole number is the first of INTEGER, BIGINT and DECIMAL(38,0) that holds it. One with a point
/// is an exact DECIMAL. With an exponent, or more than 38 digits, it is a DOUBLE.
Value value_of(const ast::Literal& literal);

}  // namespace riffle::binding
