#include "exec/window/coordinates.h"

#include <cmath>
#include <limits>

#include "expr/calendar.h"
#include "expr/cast.h"
#include "expr/functions/time_arguments.h"
#include "expr/numbers.h"

namespace riffle {
namespace {

/// Above every decimal, with room left for NULL and for one past it.
constexpr Int128 infinity = static_cast<Int128>(~UInt128{0} >> 1) - 2;
constexpr int64_t nanos_per_micro = 1000;

template <class T>
Int128 real_coordinate(T key, T offset, int sign) {
  if (std::isnan(key)) return infinity;
  T moved = sign == 0 ? key : key + (static_cast<T>(sign) * offset);
  if (std::isnan(moved)) moved = static_cast<T>(sign) * std::numeric_limits<T>::infinity();
  const auto magnitude = std::bit_cast<int64_t>(std::abs(static_cast<double>(moved)));
  return moved < 0 ? -magnitude : magnitude;
}

Int128 exact_coordinate(Int128 key, Int128 offset, int sign) {
  Int128 moved = 0;
  if (__builtin_add_overflow(key, sign * offset, &moved)) return sign * infinity;
  return std::clamp(moved, -infinity, infinity);
}

bool needs_calendar(const Type& key, const Interval& offset, const TimeZone& zone) {
  if (key.id() != TypeId::Date && !key.is_timestamp()) return false;
  return offset.months != 0 ||
         (offset.days != 0 && key.id() == TypeId::TimestampTz && !zone.is_utc());
}

/// In nanoseconds.
Int128 time_coordinate(const Column& keys, size_t row, Interval offset, int sign, TimeZone& zone) {
  const Type& type = keys.type();
  if (type.id() == TypeId::Interval) {
    return keys.cells<Interval>()[row].total_micros() + (sign * offset.total_micros());
  }
  const bool is_date = type.id() == TypeId::Date;
  const int64_t cell = is_date ? keys.cells<int32_t>()[row] : keys.cells<int64_t>()[row];
  if (is_infinite(cell, is_date ? infinite_date : infinite_timestamp)) {
    return cell > 0 ? infinity : -infinity;
  }
  const Int128 nanos = Int128{cell} * (is_date ? seconds_per_day * nanos_per_second
                                               : nanos_per_second / units_per_second(type.unit()));
  if (sign != 0 && needs_calendar(type, offset, zone)) {
    const int64_t before = checked_timestamp(floor_divide(nanos, nanos_per_micro));
    const Interval step = checked_interval(Int128{sign} * offset.months, Int128{sign} * offset.days,
                                           Int128{sign} * offset.micros);
    const int64_t after = type.id() == TypeId::TimestampTz ? add_interval(before, step, zone)
                                                           : add_interval(before, step);
    return nanos + ((Int128{after} - before) * nanos_per_micro);
  }
  return nanos + (offset.total_micros() * (sign * nanos_per_micro));
}

}  // namespace

Buffer coordinates_of(const Column& keys, Direction direction, const Column& offsets, int sign,
                      TimeZone& zone) {
  const Type& type = offsets.type();
  const bool is_time = type.id() == TypeId::Interval || keys.type().id() == TypeId::Date;
  const Column flat = (is_time ? keys : cast(keys, type, {})).flattened();
  const Buffer coordinates = Buffer::of<Int128>(flat.size());
  if (direction.descending) sign = -sign;
  const auto fill = [&]<class T>(const T* steps, const auto& coordinate) {
    const Int128 null = direction.nulls_first ? -infinity - 1 : infinity + 1;
    for (size_t row = 0; row < flat.size(); ++row) {
      Int128 result = null;
      if (!flat.is_null(row)) {
        result = coordinate(row, steps[offsets.base_row(row)]);
        if (direction.descending) result = -result;
      }
      coordinates.data<Int128>()[row] = result;
    }
  };
  const auto fill_reals = [&]<class T>(const T* steps) {
    fill(steps,
         [&](size_t row, T step) { return real_coordinate(flat.cells<T>()[row], step, sign); });
  };
  const Column& steps = offsets.base();
  if (type.id() == TypeId::Double) {
    fill_reals(steps.cells<double>());
  } else if (type.id() == TypeId::Float) {
    fill_reals(steps.cells<float>());
  } else if (type.id() == TypeId::Interval) {
    fill(steps.cells<Interval>(),
         [&](size_t row, Interval step) { return time_coordinate(flat, row, step, sign, zone); });
  } else {
    fill(steps.cells<Int128>(), [&](size_t row, Int128 step) {
      if (!is_time) return exact_coordinate(flat.cells<Int128>()[row], step, sign);
      const int64_t day = flat.cells<int32_t>()[row];
      if (is_infinite(day, infinite_date)) return day > 0 ? infinity : -infinity;
      return exact_coordinate(day, step, sign);
    });
  }
  return coordinates;
}

bool can_reorder(const Type& key, const Value& offset, const TimeZone& zone) {
  // A date has no time of day, which is what a clamped day of the month leaves out of order.
  return key.is_timestamp() && !offset.is_null() && needs_calendar(key, offset.as_interval(), zone);
}

}  // namespace riffle
