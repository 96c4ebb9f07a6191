#pragma once

// The proleptic Gregorian calendar, on days and microseconds since 1970.

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "columns/cells.h"

namespace riffle {

constexpr int64_t micros_per_second = 1'000'000;
constexpr int64_t micros_per_minute = 60 * micros_per_second;
constexpr int64_t micros_per_hour = 60 * micros_per_minute;
constexpr int64_t micros_per_day = 24 * micros_per_hour;
constexpr int64_t nanos_per_second = 1'000'000'000;
constexpr int64_t seconds_per_day = 86'400;
/// Where a month has to be a fixed length.
constexpr int64_t days_per_month = 30;

/// The cells that stand for 'infinity'. Their negatives stand for '-infinity'.
constexpr int64_t infinite_date = std::numeric_limits<int32_t>::max();
constexpr int64_t infinite_timestamp = std::numeric_limits<int64_t>::max();

constexpr bool is_infinite(int64_t cell, int64_t infinity = infinite_timestamp) {
  return cell == infinity || cell == -infinity;
}

struct CivilDate {
  int64_t year = 1970;  ///< 0 is 1 BC.
  int64_t month = 1;
  int64_t day = 1;
};

CivilDate civil_date(int64_t days);
/// `date` must be valid.
int64_t days_of(const CivilDate& date);
/// Nothing if there is no such day, or if it is out of DATE's range.
std::optional<int64_t> checked_days_of(const CivilDate& date);

/// 1 for Monday to 7 for Sunday.
int64_t iso_weekday(int64_t days);
/// From 1.
int64_t day_of_year(int64_t days);

struct IsoWeek {
  int64_t year = 0;
  int64_t week = 0;
};
IsoWeek iso_week(int64_t days);

/// Months since January of the year 0, and back to the month's first day.
int64_t month_number(int64_t days);
int64_t first_day_of_month(int64_t month_number);

/// Throws if `micros` is out of TIMESTAMP's range.
int64_t checked_timestamp(Int128 micros);
/// Throws if a field is out of INTERVAL's range.
Interval checked_interval(Int128 months, Int128 days, Int128 micros);

/// Adds months, then days, then the rest. A day past the end of its new month becomes the last.
int64_t add_interval(int64_t micros, const Interval& interval);

enum class DatePart : uint8_t {
  // Those that are a length of time, longest first.
  Millennium,
  Century,
  Decade,
  Year,
  Quarter,
  Month,
  Week,
  Day,
  Hour,
  Minute,
  Second,
  Millisecond,
  Microsecond,
  // The others.
  DayOfWeek,
  IsoDayOfWeek,
  DayOfYear,
  IsoYear,
  YearWeek,
  Epoch,
};

/// Takes singulars, plurals and abbreviations, in any case.
std::optional<DatePart> find_date_part(std::string_view name);
/// The same, but throws for an unknown name.
DatePart date_part_named(std::string_view name);
std::string_view name_of(DatePart part);

/// One of `part`, if it is a length of time. Exactly one field is set.
std::optional<Interval> length_of(DatePart part);

}  // namespace riffle
