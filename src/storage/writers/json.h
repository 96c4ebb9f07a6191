#pragma once

#include <string>
#include <string_view>

#include "columns/column.h"
#include "expr/expr.h"

namespace riffle {

/// An object for each row, with `separator` between them. Any thread may encode any batch.
///
/// Lists are arrays, and structs and maps are objects. Numbers keep all their digits, and those
/// that JSON lacks are NaN, Infinity and -Infinity, as DuckDB and Python write them. Other values
/// are strings, as when cast to VARCHAR, with U+FFFD for each byte that is not UTF-8.
std::string json_rows(const Schema& schema, const Batch& batch, const ExprContext& context,
                      std::string_view separator);

}  // namespace riffle
