#include "expr/conversion.h"

#include <algorithm>
#include <cmath>

#include "expr/calendar.h"
#include "expr/numbers.h"
#include "expr/parse_text.h"
#include "expr/text_form.h"

namespace riffle {
namespace {

using Text = std::string_view;

bool is_exact(const Type& type) {
  return type.id() == TypeId::Boolean || type.is_integer() || type.id() == TypeId::Decimal;
}

bool has_zoned_time(const Type& type) {
  return type.id() == TypeId::TimestampTz ||
         (type.is_nested() && std::ranges::any_of(type.fields(), [](const Field& field) {
            return has_zoned_time(field.type);
          }));
}

template <class T>
std::optional<T> if_within(const Range<T>& range, T number) {
  return range.contains(number) ? std::optional(number) : std::nullopt;
}

Conversion exact_to_exact(const Type& from, const Type& to) {
  const Range<> given = range_of(from);
  const Range<> range = range_of(to);
  if (to.scale() < from.scale()) {
    const Int128 divisor = power_of_ten(from.scale() - to.scale());
    return {per_row([=](Int128 x) { return if_within(range, round_divide(x, divisor)); }), true,
            true};
  }
  const Int128 factor = power_of_ten(to.scale() - from.scale());
  const Range<> fitting{range.min / factor, range.max / factor};
  const bool can_fail = !fitting.contains(given.min) || !fitting.contains(given.max);
  if (from.id() == to.id() && factor == 1 && !can_fail) {
    // More digits for a decimal change none of its cells.
    const auto relabel = [](const Operands& operands) {
      const Column flat = operands.args[0].flattened();
      return Column::flat(operands.type, flat.size(), flat.cell_buffer(), flat.validity_buffer());
    };
    return {relabel, false, true};
  }
  if (needs_128_bits(from) || needs_128_bits(to)) {
    return {per_row([=](Int128 x) {
              return fitting.contains(x) ? std::optional(x * factor) : std::nullopt;
            }),
            can_fail, true};
  }
  return {per_row([narrow = range_as<int64_t>(to)](int64_t x) { return if_within(narrow, x); }),
          can_fail, true};
}

Conversion exact_to_real(const Type& from, const Type& to) {
  if (!needs_128_bits(from)) {
    // Straight to the type, since rounding twice can give another FLOAT.
    return {per_row([is_float = to.id() == TypeId::Float](int64_t x) {
              return is_float ? double{static_cast<float>(x)} : static_cast<double>(x);
            }),
            false, true};
  }
  const Int128 unit = power_of_ten(from.scale());
  return {
      per_row([unit, divisor = static_cast<double>(unit)](Int128 x) {
        constexpr Int128 exact = Int128{1} << 53;
        if (x > -exact && x < exact && unit < exact) {
          return static_cast<double>(static_cast<int64_t>(x)) / divisor;
        }
        return static_cast<double>(static_cast<long double>(x) / static_cast<long double>(unit));
      }),
      false, true};
}

Conversion real_to_exact(const Type& to) {
  const auto factor = static_cast<double>(power_of_ten(to.scale()));
  return {per_row([factor, range = range_of(to), to_even = to.is_integer()](double x) {
            const double rounded = to_even ? std::nearbyint(x) : std::round(x * factor);
            constexpr double limit = 0x1p127;
            return std::abs(rounded) < limit ? if_within(range, static_cast<Int128>(rounded))
                                             : std::nullopt;
          }),
          true, true};
}

Conversion number_to_number(const Type& from, const Type& to) {
  if (to.id() == TypeId::Boolean) {
    return {from.is_floating() ? per_row([](double x) { return x != 0; })
                               : per_row([](Int128 x) { return x != 0; })};
  }
  if (is_exact(from)) return is_exact(to) ? exact_to_exact(from, to) : exact_to_real(from, to);
  if (is_exact(to)) return real_to_exact(to);
  const bool narrows = to.id() == TypeId::Float;
  return {per_row([narrows](double x) {
            const bool overflows = narrows && std::isinf(static_cast<float>(x)) && !std::isinf(x);
            return overflows ? std::nullopt : std::optional(x);
          }),
          narrows, true};
}

/// Changes the unit of a time or timestamp.
class Rescale {
 public:
  Rescale(int64_t from_per_day, int64_t to_per_day)
      : factor_(std::max<int64_t>(to_per_day / from_per_day, 1)),
        divisor_(std::max<int64_t>(from_per_day / to_per_day, 1)),
        to_days_(to_per_day == 1),
        rounds_(to_per_day == seconds_per_day * 1000) {}

  Int128 operator()(int64_t cell) const {
    if (divisor_ == 1) return Int128{cell} * factor_;
    if (to_days_) return floor_divide(cell, divisor_);
    return rounds_ ? round_divide(cell, divisor_) : cell / divisor_;
  }

 private:
  int64_t factor_;
  int64_t divisor_;
  bool to_days_;
  bool rounds_;
};

/// From a date or timestamp to either, or to the time of day.
Conversion point_to_point(const Type& from, const Type& to, TimeZone zone) {
  const auto infinity_of = [](const Type& type) {
    return type.id() == TypeId::Date ? infinite_date : infinite_timestamp;
  };
  const bool leaves_utc = !zone.is_utc() && from.id() == TypeId::TimestampTz;
  const bool enters_utc = !zone.is_utc() && to.id() == TypeId::TimestampTz;
  const bool to_clock = to.id() == TypeId::Time;
  const int64_t from_day = cells_per_day(from);
  const int64_t to_day = cells_per_day(to);
  auto convert = [=, rescale = Rescale(from_day, to_day), from_end = infinity_of(from),
                  to_end = infinity_of(to)](int64_t cell) mutable -> std::optional<int64_t> {
    if (is_infinite(cell, from_end)) {
      return to_clock ? std::nullopt : std::optional(cell < 0 ? -to_end : to_end);
    }
    if (leaves_utc) {
      const int64_t second = from_day / seconds_per_day;
      if (__builtin_add_overflow(cell, zone.offset_at(floor_divide(cell, second)) * second,
                                 &cell)) {
        return std::nullopt;
      }
    }
    Int128 result = rescale(to_clock ? floor_modulo(cell, from_day) : cell);
    if (enters_utc) {
      const Int128 second = to_day / seconds_per_day;
      result -=
          zone.offset_of_wall_time(static_cast<int64_t>(floor_divide(result, second))) * second;
    }
    if (result <= -to_end || result >= to_end) return std::nullopt;
    return static_cast<int64_t>(result);
  };
  if (from_day == to_day && !to_clock && zone.is_utc()) {
    return {[](const Operands& in) {
              const Column flat = in.args[0].flattened();
              return Column::flat(in.type, in.rows, flat.cell_buffer(), flat.validity_buffer());
            },
            false, true};
  }
  return {per_row(convert), true, !to_clock};
}

std::optional<Kernel> parser_for(const Type& to, TimeZone zone) {
  const TimeUnit unit = to.unit();
  switch (to.id()) {
    case TypeId::Boolean:
      return per_row([](Text bytes) { return parse_boolean(bytes); });
    case TypeId::Float:
    case TypeId::Double:
      return per_row([parse = to.id() == TypeId::Float ? parse_float : parse_double](Text bytes) {
        return parse(bytes);
      });
    case TypeId::Date:
      return per_row([](Text bytes) { return parse_date(bytes); });
    case TypeId::Time:
      return per_row([unit](Text bytes) { return parse_time(bytes, unit); });
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return per_row([=, is_zoned = to.id() == TypeId::TimestampTz](Text bytes) mutable {
        return parse_timestamp(bytes, unit, is_zoned ? &zone : nullptr);
      });
    case TypeId::Interval:
      return per_row([](Text bytes) { return parse_interval(bytes); });
    case TypeId::Blob:
    case TypeId::Uuid:
      return per_row([parse = to.id() == TypeId::Blob ? parse_blob : parse_uuid](Text bytes) {
        return parse(bytes);
      });
    default:
      if (!to.is_numeric()) return std::nullopt;
      return per_row([range = range_of(to), scale = to.scale()](Text bytes) {
        const auto number = scale == 0 ? parse_integer(bytes) : parse_scaled(bytes, scale);
        return number ? if_within(range, *number) : std::nullopt;
      });
  }
}

}  // namespace

bool depends_on_zone(const Type& from, const Type& to) {
  if (from.is_timestamp() && from.id() == to.id()) return false;
  return has_zoned_time(from) || has_zoned_time(to);
}

std::optional<Conversion> find_conversion(const Type& from, const Type& to, const TimeZone& zone) {
  const auto is_number = [](const Type& type) { return is_exact(type) || type.is_floating(); };
  const auto is_point = [](const Type& type) {
    return type.id() == TypeId::Date || type.is_timestamp();
  };
  if (to.id() == TypeId::Varchar) {
    return Conversion{[zone](const Operands& in) { return to_text(in.args[0], zone); }};
  }
  if (from.id() == TypeId::Varchar) {
    const auto parser = parser_for(to, zone);
    return parser ? std::optional(Conversion{*parser, true}) : std::nullopt;
  }
  if (is_number(from) && is_number(to)) return number_to_number(from, to);
  if ((is_point(from) && is_point(to)) || (from.is_timestamp() && to.id() == TypeId::Time)) {
    return point_to_point(from, to, depends_on_zone(from, to) ? zone : TimeZone());
  }
  if (from.id() == TypeId::Time && to.id() == TypeId::Time) {
    return Conversion{per_row([rescale = Rescale(cells_per_day(from), cells_per_day(to))](
                                  int64_t cell) { return static_cast<int64_t>(rescale(cell)); }),
                      false, true};
  }
  if (from.is_string() && to.is_string()) {
    const bool to_uuid = to.id() == TypeId::Uuid;
    return Conversion{per_row([to_uuid](Text bytes) {
                        return to_uuid && bytes.size() != 16 ? std::nullopt : std::optional(bytes);
                      }),
                      to_uuid, true};
  }
  return std::nullopt;
}

}  // namespace riffle
