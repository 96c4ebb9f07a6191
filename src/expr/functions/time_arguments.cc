#include "expr/functions/time_arguments.h"

namespace riffle {

TimeZone require_timestamp(Call& call, size_t index) {
  const bool is_zoned = index < call.size() && call.type(index).id() == TypeId::TimestampTz;
  call.require(index, is_zoned ? TypeId::TimestampTz : TypeId::Timestamp);
  return is_zoned ? TimeZone::named(call.context.time_zone) : TimeZone();
}

void require_wall_time(Call& call, size_t index) {
  require_timestamp(call, index);
  call.cast(index, TypeId::Timestamp);
}

std::optional<DatePart> require_date_part(Call& call) {
  call.require(0, TypeId::Varchar);
  const Value& name = call.constant(0, "part");
  if (name.is_null()) return std::nullopt;
  return date_part_named(name.as_string());
}

int64_t add_interval(int64_t micros, const Interval& interval, TimeZone& zone) {
  if (zone.is_utc() || (interval.months == 0 && interval.days == 0)) {
    return add_interval(micros, interval);
  }
  const int64_t wall = add_interval(zone.to_wall_time(micros), {interval.months, interval.days, 0});
  return add_interval(zone.to_instant(wall), {.micros = interval.micros});
}

std::string zone_trait(const Call& call, const TimeZone& zone) {
  return zone.is_utc() ? "" : call.context.time_zone;
}

}  // namespace riffle
