#pragma once

// How text is read as values. Each function returns nothing for text that it cannot read.

#include <optional>
#include <string>
#include <string_view>

#include "columns/cells.h"
#include "expr/text_cursor.h"
#include "expr/time_zone.h"

namespace riffle {

std::optional<bool> parse_boolean(std::string_view bytes);
/// The number times 10^`scale`, rounded half away from zero, if that has at most 38 digits.
std::optional<Int128> parse_scaled(std::string_view bytes, int scale);
/// Also reads 0x and 0b.
std::optional<Int128> parse_integer(std::string_view bytes);
std::optional<double> parse_double(std::string_view bytes);
std::optional<double> parse_float(std::string_view bytes);
std::optional<std::string> parse_blob(std::string_view bytes);
std::optional<std::string> parse_uuid(std::string_view bytes);

std::optional<int64_t> parse_date(std::string_view bytes);
std::optional<int64_t> parse_time(std::string_view bytes, TimeUnit unit);
/// With a `zone`, the result is an instant, and the zone is that of text which names none. Without,
/// it is the wall time as written.
std::optional<int64_t> parse_timestamp(std::string_view bytes, TimeUnit unit, TimeZone* zone);
std::optional<Interval> parse_interval(std::string_view bytes);
/// Reads "Z", "+02", "-0330" or "+05:30" as seconds.
std::optional<int64_t> parse_utc_offset(TextCursor& cursor);

/// The shape of a list, map or struct type, with VARCHAR for each of its parts.
Type with_text_parts(const Type& type);
/// Splits text into a value of such a type.
std::optional<Value> parse_parts(std::string_view bytes, const Type& type);

}  // namespace riffle
