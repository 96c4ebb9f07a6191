#include <cmath>

#include "base/error.h"
#include "expr/functions/time_arguments.h"
#include "expr/functions/topics.h"
#include "expr/node.h"
#include "expr/numbers.h"

namespace riffle {
namespace {

bool is_point(const Type& type) { return type.id() == TypeId::Date || type.is_timestamp(); }

Interval scaled(const Interval& x, int64_t factor) {
  return checked_interval(Int128{x.months} * factor, Int128{x.days} * factor,
                          Int128{x.micros} * factor);
}

/// A fraction of a month becomes days, and one of a day becomes microseconds.
Interval scaled_by_real(const Interval& x, double factor) {
  const auto whole = [](double number) {
    constexpr double too_large = 0x1p100;
    return static_cast<Int128>(std::abs(number) < too_large ? number : too_large);
  };
  const auto to_millionths = [](double number) { return std::nearbyint(number * 1e6) / 1e6; };
  const double months = x.months * factor;
  const double days = x.days * factor;
  const double spilled_days = to_millionths((months - std::trunc(months)) * days_per_month);
  const double fraction = days - std::trunc(days) + spilled_days - std::trunc(spilled_days);
  const double seconds = to_millionths(fraction * seconds_per_day);
  const double extra_days = std::trunc(seconds / seconds_per_day);
  const double micros = (static_cast<double>(x.micros) * factor) +
                        ((seconds - (extra_days * seconds_per_day)) * micros_per_second);
  return checked_interval(whole(months), whole(days) + whole(spilled_days) + whole(extra_days),
                          whole(std::nearbyint(micros)));
}

ExprPtr bind_scale(Call& call) {
  const bool divides = call.name() == "/";
  if (!divides && call.type(1).id() == TypeId::Interval) std::swap(call.args[0], call.args[1]);
  if (!divides && call.type(1).is_integer() && call.accept({TypeId::Interval, TypeId::Int64})) {
    return call.finish(TypeId::Interval,
                       per_row([](Interval x, int64_t n) { return scaled(x, n); }),
                       {.can_fail = true});
  }
  call.require({TypeId::Interval, TypeId::Double});
  return call.finish(TypeId::Interval, per_row([divides](Interval x, double n) {
                       if (divides && n == 0) return std::optional<Interval>();
                       return std::optional(scaled_by_real(x, divides ? 1 / n : n));
                     }),
                     {.can_fail = true});
}

ExprPtr bind_add_days(Call& call, int sign) {
  call.require({TypeId::Date, TypeId::Int32});
  return call.finish(TypeId::Date, per_row([sign](int64_t date, int64_t days) {
                       if (is_infinite(date, infinite_date)) return date;
                       date += sign * days;
                       if (std::abs(date) >= infinite_date)
                         throw user_error("the date is out of range");
                       return date;
                     }),
                     {.can_fail = true, .order = Order::Kept});
}

ExprPtr bind_add_interval(Call& call, int sign) {
  TimeZone zone = require_timestamp(call, 0);
  const Type type = call.type(0);
  call.require(1, TypeId::Interval);
  Traits traits{.can_fail = true, .zone = zone_trait(call, zone)};
  if (is_constant(call.args[1]) && !is_null_constant(call.args[1])) {
    // Months clamp the day but not the hour, and a zone's days differ in length.
    const Interval step = call.args[1]->value.as_interval();
    if (step.months == 0 && (step.days == 0 || zone.is_utc())) {
      traits = {.can_fail = true, .order = Order::Kept};
    }
  }
  return call.finish(type, per_row([sign, zone](int64_t time, Interval step) mutable {
                       return add_interval(time, sign < 0 ? scaled(step, -1) : step, zone);
                     }),
                     std::move(traits));
}

ExprPtr bind_difference(Call& call) {
  const auto common = common_type_of(call.args);
  if (!common) call.reject();
  const size_t subject = is_constant(call.args[0]) ? 1 : 0;
  Traits traits{
      .can_fail = true, .order = subject == 0 ? Order::Kept : Order::Reversed, .subject = subject};
  call.require({common->id(), common->id()});
  if (common->id() == TypeId::Date) {
    return call.finish(TypeId::Int64, per_row([](int64_t a, int64_t b) { return a - b; }),
                       std::move(traits));
  }
  TimeZone zone = require_timestamp(call, 0);
  if (!zone.is_utc()) traits = {.can_fail = true, .zone = call.context.time_zone};
  return call.finish(TypeId::Interval, per_row([zone](int64_t a, int64_t b) mutable {
                       if (is_infinite(a) || is_infinite(b)) {
                         throw user_error("cannot subtract infinite timestamps");
                       }
                       // Whole days count on the wall clock from the earlier time, and the rest as
                       // time passes.
                       const int sign = a < b ? -1 : 1;
                       if (a < b) std::swap(a, b);
                       const int64_t start = zone.to_wall_time(b);
                       const Int128 days = (Int128{zone.to_wall_time(a)} - start) / micros_per_day;
                       if (days > 0)
                         b = zone.to_instant(checked_timestamp(start + (days * micros_per_day)));
                       return checked_interval(0, sign * days, sign * (Int128{a} - b));
                     }),
                     std::move(traits));
}

ExprPtr bind_date_at_time(Call& call) {
  call.require({TypeId::Timestamp, TypeId::Time});
  return call.finish(TypeId::Timestamp, per_row([](int64_t midnight, int64_t time) {
                       return add_interval(midnight, {.micros = time});
                     }),
                     {.can_fail = true});
}

ExprPtr bind_sum(Call& call, int sign) {
  if (sign > 0) {
    const bool comes_second =
        is_point(call.type(1)) || (call.type(1).id() == TypeId::Time && !is_point(call.type(0)));
    if (comes_second) std::swap(call.args[0], call.args[1]);
  }
  const TypeId left = call.type(0).id();
  const TypeId right = call.type(1).id();
  if (left == TypeId::Date && (call.type(1).is_integer() || right == TypeId::Null)) {
    return bind_add_days(call, sign);
  }
  if (sign > 0 && left == TypeId::Date && right == TypeId::Time) return bind_date_at_time(call);
  if (sign < 0 && is_point(call.type(1))) return bind_difference(call);
  if (left == TypeId::Time) {
    call.require({TypeId::Time, TypeId::Interval});
    return call.finish(TypeId::Time, per_row([sign](int64_t time, Interval step) {
                         return floor_modulo(
                             (time % micros_per_day) + (sign * (step.micros % micros_per_day)),
                             micros_per_day);
                       }));
  }
  if (is_point(call.type(0)) || left == TypeId::Varchar) {
    // Text after a minus may be another time as well as an interval.
    const bool is_difference =
        sign < 0 && is_text_constant(call.args[1]) &&
        is_null_constant(make_cast(call.args[1], TypeId::Interval, call.context, OnFailure::Null));
    return is_difference ? bind_difference(call) : bind_add_interval(call, sign);
  }
  call.require({TypeId::Interval, TypeId::Interval});
  return call.finish(TypeId::Interval, per_row([by = Int128{sign}](Interval a, Interval b) {
                       return checked_interval(a.months + (by * b.months), a.days + (by * b.days),
                                               a.micros + (by * b.micros));
                     }),
                     {.can_fail = true});
}

}  // namespace

ExprPtr bind_time_arithmetic(Call& call) {
  const std::string symbol = call.name();
  if (symbol == "-" && call.accept({TypeId::Interval})) {
    return call.finish(TypeId::Interval, per_row([](Interval x) { return scaled(x, -1); }),
                       {.can_fail = true, .order = Order::Reversed});
  }
  call.require_count(2, 2);
  if (symbol == "*" || symbol == "/") return bind_scale(call);
  return bind_sum(call, symbol == "+" ? 1 : -1);
}

}  // namespace riffle
