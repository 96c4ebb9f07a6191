#pragma once

// How the functions of dates and times take their arguments.

#include "expr/calendar.h"
#include "expr/function.h"
#include "expr/time_zone.h"

namespace riffle {

/// Converts a date or timestamp to microseconds, and returns the zone of its wall clock: the
/// session's for a TIMESTAMPTZ, and otherwise UTC.
TimeZone require_timestamp(Call& call, size_t index);

/// Replaces a date or timestamp by the TIMESTAMP that its wall clock shows.
void require_wall_time(Call& call, size_t index);

/// The part that the first argument names, or nothing if that is NULL.
std::optional<DatePart> require_date_part(Call& call);

/// Adds the months and days on the wall clock of `zone`, and the rest as time passes.
int64_t add_interval(int64_t micros, const Interval& interval, TimeZone& zone);

/// What Traits::zone is for a call that works in `zone`, which is UTC or the session's.
std::string zone_trait(const Call& call, const TimeZone& zone);

}  // namespace riffle
