#include "expr/time_zone.h"

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "base/names.h"
#include "expr/calendar.h"
#include "expr/cast.h"
#include "expr/numbers.h"

namespace riffle {
namespace {

namespace chrono = std::chrono;

// From 1000 to 9999. Times outside have the offset of the nearer end.
constexpr Range<int64_t> ruled_times{-30'610'224'000, 253'402'300'799};

const chrono::tzdb& database() {
  try {
    return chrono::get_tzdb();
  } catch (const std::runtime_error& error) {
    throw user_error("cannot load the time zone database ({}); install tzdata, or use UTC",
                     error.what());
  }
}

const chrono::time_zone* find_rules(std::string_view name) {
  for (const chrono::time_zone& zone : database().zones) {
    if (same_name(zone.name(), name)) return &zone;
  }
  for (const chrono::time_zone_link& link : database().links) {
    if (same_name(link.name(), name)) return database().locate_zone(link.target());
  }
  return nullptr;
}

}  // namespace

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  TimeZone zone;
  if (same_name(name, "UTC") || same_name(name, "Etc/UTC") || same_name(name, "GMT")) return zone;
  zone.rules_ = find_rules(name);
  if (zone.rules_ == nullptr) return std::nullopt;
  zone.end_ = zone.begin_;
  return zone;
}

TimeZone TimeZone::named(std::string_view name) {
  if (const auto zone = find(name)) return *zone;
  std::vector<std::string> known;
  for (const chrono::time_zone& zone : database().zones) known.emplace_back(zone.name());
  const std::string suggestion = did_you_mean(name, known);
  throw user_error(
      "no time zone \"{}\"{}", name,
      suggestion.empty() ? "; use a name such as 'Europe/Paris' or 'UTC'" : suggestion);
}

void TimeZone::look_up(int64_t instant) {
  if (is_utc()) return;
  const int64_t ruled = std::clamp(instant, ruled_times.min, ruled_times.max);
  const chrono::sys_info period = static_cast<const chrono::time_zone*>(rules_)->get_info(
      chrono::sys_seconds(chrono::seconds(ruled)));
  begin_ = period.begin.time_since_epoch().count();
  end_ = period.end.time_since_epoch().count();
  if (begin_ <= ruled_times.min) begin_ = std::numeric_limits<int64_t>::min();
  if (end_ > ruled_times.max) end_ = std::numeric_limits<int64_t>::max();
  offset_ = period.offset.count();
}

int64_t TimeZone::offset_of_wall_time(int64_t wall_time) {
  // Walks back to the last period that had begun by `wall_time` on its own clock.
  int64_t offset = offset_at(wall_time + seconds_per_day);
  while (wall_time - offset < begin_) offset = offset_at(begin_ - 1);
  return offset;
}

int64_t TimeZone::to_wall_time(int64_t micros) {
  if (is_utc() || is_infinite(micros)) return micros;
  const int64_t offset = offset_at(floor_divide(micros, micros_per_second));
  return checked_timestamp(Int128{micros} + (Int128{offset} * micros_per_second));
}

int64_t TimeZone::to_instant(int64_t micros) {
  if (is_utc() || is_infinite(micros)) return micros;
  const int64_t offset = offset_of_wall_time(floor_divide(micros, micros_per_second));
  return checked_timestamp(Int128{micros} - (Int128{offset} * micros_per_second));
}

bool TimeZone::is_steady_around(const Value& time) {
  const auto day = static_cast<int64_t>(time.as_integer() / cells_per_day(time.type()));
  // A day more for each of the rounding above and the difference of a wall time from its instant.
  const int64_t margin = disorder_days + 2;
  offset_at((day - margin) * seconds_per_day);
  return (day + margin) * seconds_per_day < end_;
}

int64_t cells_per_day(const Type& type) {
  return type.id() == TypeId::Date ? 1 : seconds_per_day * units_per_second(type.unit());
}

void check_time_zone(const std::string& name) { TimeZone::named(name); }

}  // namespace riffle
