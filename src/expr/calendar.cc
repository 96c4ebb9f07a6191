#include "expr/calendar.h"

#include <chrono>

#include "base/error.h"
#include "base/names.h"
#include "expr/numbers.h"

namespace riffle {
namespace {

namespace chrono = std::chrono;

// The calendar repeats every 400 years, which extends std::chrono's 16-bit years to all of ours.
constexpr int64_t years_per_era = 400;
constexpr int64_t days_per_era = 146'097;

chrono::year_month_day within_era(const CivilDate& date) {
  return {chrono::year(static_cast<int>(floor_modulo(date.year, years_per_era))),
          chrono::month(static_cast<unsigned>(date.month)),
          chrono::day(static_cast<unsigned>(date.day))};
}

struct PartNames {
  DatePart part;
  std::array<std::string_view, 10> names;
};

constexpr auto part_names = std::to_array<PartNames>({
    {DatePart::Millennium, {"millennium", "millennia", "millenniums", "mil", "mils"}},
    {DatePart::Century, {"century", "centuries", "cent", "c"}},
    {DatePart::Decade, {"decade", "decades", "dec", "decs"}},
    {DatePart::Year, {"year", "years", "yr", "yrs", "y"}},
    {DatePart::Quarter, {"quarter", "quarters"}},
    {DatePart::Month, {"month", "months", "mon", "mons"}},
    {DatePart::Week, {"week", "weeks", "w", "weekofyear"}},
    {DatePart::Day, {"day", "days", "d", "dayofmonth"}},
    {DatePart::Hour, {"hour", "hours", "hr", "hrs", "h"}},
    {DatePart::Minute, {"minute", "minutes", "min", "mins", "m"}},
    {DatePart::Second, {"second", "seconds", "sec", "secs", "s"}},
    {DatePart::Millisecond,
     {"millisecond", "milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"}},
    {DatePart::Microsecond,
     {"microsecond", "microseconds", "us", "usec", "usecs", "usecond", "useconds"}},
    {DatePart::DayOfWeek, {"dayofweek", "dow", "weekday"}},
    {DatePart::IsoDayOfWeek, {"isodow"}},
    {DatePart::DayOfYear, {"dayofyear", "doy"}},
    {DatePart::IsoYear, {"isoyear"}},
    {DatePart::YearWeek, {"yearweek"}},
    {DatePart::Epoch, {"epoch"}},
});

}  // namespace

CivilDate civil_date(int64_t days) {
  const chrono::year_month_day date{
      chrono::sys_days(chrono::days(floor_modulo(days, days_per_era)))};
  return {static_cast<int>(date.year()) + (floor_divide(days, days_per_era) * years_per_era),
          static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())};
}

int64_t days_of(const CivilDate& date) {
  return chrono::sys_days(within_era(date)).time_since_epoch().count() +
         (floor_divide(date.year, years_per_era) * days_per_era);
}

std::optional<int64_t> checked_days_of(const CivilDate& date) {
  const bool is_plausible = Range<int64_t>{-infinite_date, infinite_date}.contains(date.year) &&
                            Range<int64_t>{1, 12}.contains(date.month) &&
                            Range<int64_t>{1, 31}.contains(date.day);
  if (!is_plausible || !within_era(date).ok()) return std::nullopt;
  const int64_t days = days_of(date);
  if (days <= -infinite_date || days >= infinite_date) return std::nullopt;
  return days;
}

int64_t iso_weekday(int64_t days) { return floor_modulo(days + 3, 7) + 1; }

int64_t day_of_year(int64_t days) { return days - days_of({.year = civil_date(days).year}) + 1; }

IsoWeek iso_week(int64_t days) {
  // A week belongs to the year of its Thursday.
  const int64_t thursday = days + 4 - iso_weekday(days);
  return {civil_date(thursday).year, (day_of_year(thursday) + 6) / 7};
}

int64_t month_number(int64_t days) {
  const CivilDate date = civil_date(days);
  return (date.year * 12) + date.month - 1;
}

int64_t first_day_of_month(int64_t month_number) {
  return days_of({floor_divide(month_number, 12), floor_modulo(month_number, 12) + 1, 1});
}

int64_t checked_timestamp(Int128 micros) {
  if (micros <= -infinite_timestamp || micros >= infinite_timestamp) {
    throw user_error("the timestamp is out of range, which is about 290,000 years around 1970");
  }
  return static_cast<int64_t>(micros);
}

Interval checked_interval(Int128 months, Int128 days, Int128 micros) {
  const Interval interval{static_cast<int32_t>(months), static_cast<int32_t>(days),
                          static_cast<int64_t>(micros)};
  if (interval.months != months || interval.days != days || interval.micros != micros) {
    throw user_error("the interval is out of range; give it in a larger unit");
  }
  return interval;
}

int64_t add_interval(int64_t micros, const Interval& interval) {
  if (is_infinite(micros)) return micros;
  int64_t days = interval.days;
  if (interval.months != 0) {
    const int64_t start = floor_divide(micros, micros_per_day);
    const int64_t month = month_number(start) + interval.months;
    days +=
        std::min(first_day_of_month(month) + civil_date(start).day, first_day_of_month(month + 1)) -
        1 - start;
  }
  return checked_timestamp((Int128{days} * micros_per_day) + micros + interval.micros);
}

std::optional<DatePart> find_date_part(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (const PartNames& entry : part_names) {
    for (const std::string_view known : entry.names) {
      if (known.size() == name.size() && same_name(known, name)) return entry.part;
    }
  }
  return std::nullopt;
}

DatePart date_part_named(std::string_view name) {
  if (const auto part = find_date_part(name)) return *part;
  std::vector<std::string> known;
  known.reserve(part_names.size());
  for (const PartNames& entry : part_names) known.emplace_back(entry.names[0]);
  throw user_error("no date part \"{}\"{}", name, did_you_mean(name, known));
}

std::string_view name_of(DatePart part) { return part_names[static_cast<size_t>(part)].names[0]; }

std::optional<Interval> length_of(DatePart part) {
  static constexpr auto lengths = std::to_array<Interval>({{.months = 12'000},
                                                           {.months = 1'200},
                                                           {.months = 120},
                                                           {.months = 12},
                                                           {.months = 3},
                                                           {.months = 1},
                                                           {.days = 7},
                                                           {.days = 1},
                                                           {.micros = micros_per_hour},
                                                           {.micros = micros_per_minute},
                                                           {.micros = micros_per_second},
                                                           {.micros = 1'000},
                                                           {.micros = 1}});
  if (part > DatePart::Microsecond) return std::nullopt;
  return lengths[static_cast<size_t>(part)];
}

}  // namespace riffle
