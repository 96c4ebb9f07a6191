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

std::string zone_trait(const Call& call, const TimeZone& zone) {
  return zone.is_utc() ? "" : call.context.time_zone;
}

}  // namespace riffle
