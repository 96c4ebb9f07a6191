#pragma once

// How values are written as text, as by CAST(x AS VARCHAR).

#include <string>

#include "columns/column.h"
#include "expr/time_zone.h"

namespace riffle {

Column to_text(const Column& column, const TimeZone& zone);

/// For messages and plans: in UTC, and "NULL" for a NULL.
std::string to_text(const Value& value);

/// Writes at least `width` digits, and returns their end.
char* write_digits(char* out, uint64_t number, int width);

/// Writes "+02", "-03:30" or "+00:09:21", and returns its end.
char* write_utc_offset(char* out, int64_t seconds);

}  // namespace riffle
