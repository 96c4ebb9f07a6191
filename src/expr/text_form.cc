#include "expr/text_form.h"

#include <charconv>
#include <cmath>

#include "base/names.h"
#include "expr/calendar.h"
#include "expr/kernel.h"
#include "expr/lists.h"
#include "expr/numbers.h"

namespace riffle {
namespace {

/// Room for any number, time or interval.
constexpr size_t max_scalar_text = 96;
constexpr size_t max_number_text = 32;

char* write(char* out, std::string_view bytes) { return std::ranges::copy(bytes, out).out; }

char* write_integer(char* out, int64_t number) {
  return std::to_chars(out, out + max_number_text, number).ptr;
}

char* write_pair(char* out, int64_t number) {
  out[0] = static_cast<char>('0' + (number / 10));
  out[1] = static_cast<char>('0' + (number % 10));
  return out + 2;
}

char* write_wide_digits(char* out, UInt128 number, int width) {
  constexpr int low_digits = 19;
  constexpr auto split = static_cast<uint64_t>(power_of_ten(low_digits));
  if (number < split && width <= low_digits) {
    return write_digits(out, static_cast<uint64_t>(number), width);
  }
  out = write_digits(out, static_cast<uint64_t>(number / split), width - low_digits);
  return write_digits(out, static_cast<uint64_t>(number % split), low_digits);
}

char* write_decimal(char* out, Int128 number, int precision, int scale) {
  if (number < 0) *out++ = '-';
  const auto magnitude = static_cast<UInt128>(number);
  char* end = write_wide_digits(out, number < 0 ? -magnitude : magnitude,
                                scale + static_cast<int>(scale == 0 || precision > scale));
  if (scale == 0) return end;
  std::memmove(end - scale + 1, end - scale, static_cast<size_t>(scale));
  *(end - scale) = '.';
  return end + 1;
}

/// The shortest digits that read back exactly, with an exponent below 1e-4 and from 1e16.
template <class T>
char* write_real(char* out, T number) {
  if (std::isnan(number)) return write(out, "nan");
  char* const end =
      std::to_chars(out, out + max_number_text, number, std::chars_format::scientific).ptr;
  if (std::isinf(number) || end[-4] != 'e') return end;
  const int exponent = (end[-3] == '-' ? -1 : 1) * (((end[-2] - '0') * 10) + end[-1] - '0');
  if (exponent < -4 || exponent >= 16) return end;

  if (*out == '-') ++out;
  std::array<char, max_number_text> digits{};
  digits.fill('0');
  const int count =
      static_cast<int>(std::remove_copy(out, end - 4, digits.data(), '.') - digits.data());
  if (exponent < 0) {
    out = std::fill_n(write(out, "0."), -exponent - 1, '0');
    return std::copy_n(digits.data(), count, out);
  }
  out = write(std::copy_n(digits.data(), exponent + 1, out), ".");
  return std::copy_n(digits.data() + exponent + 1, std::max(count - exponent - 1, 1), out);
}

char* write_infinity(char* out, int64_t cell) {
  return write(out, cell < 0 ? "-infinity" : "infinity");
}

char* write_date(char* out, int64_t days) {
  const CivilDate date = civil_date(days);
  out = write_digits(out, static_cast<uint64_t>(date.year > 0 ? date.year : 1 - date.year), 4);
  out = write_pair(write(out, "-"), date.month);
  out = write_pair(write(out, "-"), date.day);
  return date.year > 0 ? out : write(out, " (BC)");
}

char* write_clock(char* out, uint64_t seconds, uint64_t nanos) {
  out = write_digits(out, seconds / 3600, 2);
  out = write_pair(write(out, ":"), static_cast<int64_t>(seconds / 60 % 60));
  out = write_pair(write(out, ":"), static_cast<int64_t>(seconds % 60));
  if (nanos == 0) return out;
  out = write_digits(write(out, "."), nanos, 9);
  while (out[-1] == '0') --out;
  return out;
}

char* write_duration(char* out, int64_t units, int64_t per_second) {
  if (units < 0) *out++ = '-';
  const uint64_t magnitude = units < 0 ? -static_cast<uint64_t>(units) : units;
  return write_clock(out, magnitude / per_second,
                     magnitude % per_second * (nanos_per_second / per_second));
}

char* write_timestamp(char* out, int64_t units, int64_t per_second, TimeZone* zone) {
  if (is_infinite(units)) return write_infinity(out, units);
  int64_t seconds = floor_divide(units, per_second);
  const int64_t offset = zone == nullptr ? 0 : zone->offset_at(seconds);
  seconds += offset;
  out = write(write_date(out, floor_divide(seconds, seconds_per_day)), " ");
  out = write_clock(out, floor_modulo(seconds, seconds_per_day),
                    floor_modulo(units, per_second) * (nanos_per_second / per_second));
  return zone == nullptr ? out : write_utc_offset(out, offset);
}

char* write_interval(char* const start, const Interval& interval) {
  char* out = start;
  const auto write_field = [&](int64_t count, std::string_view unit) {
    if (count == 0) return;
    out = write(write(write_integer(out, count), unit), std::abs(count) == 1 ? " " : "s ");
  };
  write_field(interval.months / 12, " year");
  write_field(interval.months % 12, " month");
  write_field(interval.days, " day");
  if (interval.micros == 0 && out != start) return out - 1;
  return write_duration(out, interval.micros, micros_per_second);
}

char* write_hex(char* out, char byte, std::string_view digits) {
  *out++ = digits[static_cast<uint8_t>(byte) >> 4];
  *out++ = digits[static_cast<uint8_t>(byte) & 15];
  return out;
}

char* write_uuid(char* out, std::string_view bytes) {
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 16); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
    out = write_hex(out, bytes[i], "0123456789abcdef");
  }
  return out;
}

char* write_blob(char* out, std::string_view bytes) {
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '\\' && c != '\'' && c != '"') {
      *out++ = c;
    } else {
      out = write_hex(write(out, "\\x"), c, "0123456789ABCDEF");
    }
  }
  return out;
}

template <class T, class Writer>
Column written(const Operands& operands, Writer writer) {
  std::array<char, max_scalar_text> room{};
  return map_rows(operands,
                  [&](T cell) { return std::string_view(room.data(), writer(room.data(), cell)); });
}

void append_quoted(std::string& out, std::string_view bytes) {
  out += '\'';
  for (const char c : bytes) {
    if (c == '\'' || c == '\\') out += '\\';
    out += c;
  }
  out += '\'';
}

/// The text of a nested value's parts, quoted where it would otherwise be misread.
class PartTexts {
 public:
  PartTexts(const Column& parts, const TimeZone& zone)
      : texts_(to_text(parts, zone).flattened()), is_nested_(parts.type().is_nested()) {}

  void append(std::string& out, size_t row) const {
    if (texts_.is_null(row)) {
      out += "NULL";
      return;
    }
    const std::string_view part = texts_.cells<StringRef>()[row].view();
    if (is_nested_ || is_plain(part)) {
      out += part;
    } else {
      append_quoted(out, part);
    }
  }

 private:
  static bool is_plain(std::string_view part) {
    constexpr std::string_view spaces = " \t\n\v\f\r";
    return part.find_first_not_of(spaces) == 0 &&
           part.find_last_not_of(spaces) + 1 == part.size() &&
           part.find_first_of("\"'(),:=[]{}") == std::string_view::npos && !same_name(part, "null");
  }

  Column texts_;
  bool is_nested_;
};

Column nested_to_text(const Column& column, const TimeZone& zone) {
  const TypeId id = column.type().id();
  const Column flat = id == TypeId::Struct ? column.flattened() : packed_lists(column);
  const Column holder = id == TypeId::Map ? flat.children()[0].flattened() : flat;
  std::vector<PartTexts> parts;
  for (const Column& child : holder.children()) parts.emplace_back(child, zone);

  const Buffer cells = Buffer::of<StringRef>(flat.size());
  StringArena arena;
  std::string out;
  for (size_t row = 0; row < flat.size(); ++row) {
    out = id == TypeId::List ? "[" : "{";
    const size_t count = id == TypeId::Struct ? parts.size() : flat.cells<ListRef>()[row].size;
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) out += ", ";
      if (id == TypeId::Struct) {
        append_quoted(out, column.type().fields()[i].name);
        parts[i].append(out += ": ", row);
        continue;
      }
      const size_t element = flat.cells<ListRef>()[row].offset + i;
      parts[0].append(out, element);
      if (id == TypeId::Map) parts[1].append(out += '=', element);
    }
    out += id == TypeId::List ? ']' : '}';
    check_string_size(out.size());
    cells.data<StringRef>()[row] = arena.copy(out);
  }
  return Column::flat(TypeId::Varchar, flat.size(), cells, flat.validity_buffer(), arena.heap());
}

}  // namespace

char* write_digits(char* out, uint64_t number, int width) {
  int count = std::max(width, 0);
  while (Int128{number} >= power_of_ten(count)) ++count;
  for (int i = count - 1; i >= 0; --i, number /= 10)
    out[i] = static_cast<char>('0' + (number % 10));
  return out + count;
}

char* write_utc_offset(char* out, int64_t seconds) {
  *out++ = seconds < 0 ? '-' : '+';
  seconds = std::abs(seconds);
  out = write_pair(out, seconds / 3600);
  if (seconds % 3600 != 0) out = write_pair(write(out, ":"), seconds / 60 % 60);
  return seconds % 60 == 0 ? out : write_pair(write(out, ":"), seconds % 60);
}

Column to_text(const Column& column, const TimeZone& zone) {
  const Type& type = column.type();
  const Type varchar = TypeId::Varchar;
  const Operands operands{{&column, 1}, column.size(), varchar};
  const int64_t per_second = units_per_second(type.unit());
  switch (type.id()) {
    case TypeId::Null:
      return Column::constant(Value(varchar), column.size());
    case TypeId::Varchar:
      return column;
    case TypeId::Boolean:
      return map_rows(
          operands, [](int64_t truth) { return std::string_view(truth != 0 ? "true" : "false"); });
    case TypeId::UInt64:
    case TypeId::Decimal:
      return written<Int128>(operands, [&](char* out, Int128 number) {
        return write_decimal(out, number, type.precision(), type.scale());
      });
    case TypeId::Float:
    case TypeId::Double:
      return written<double>(operands, [&](char* out, double number) {
        return type.id() == TypeId::Float ? write_real(out, static_cast<float>(number))
                                          : write_real(out, number);
      });
    case TypeId::Date:
      return written<int64_t>(operands, [](char* out, int64_t days) {
        return is_infinite(days, infinite_date) ? write_infinity(out, days) : write_date(out, days);
      });
    case TypeId::Time:
      return written<int64_t>(operands, [&](char* out, int64_t units) {
        return write_duration(out, units, per_second);
      });
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return written<int64_t>(operands, [&, clock = zone](char* out, int64_t units) mutable {
        return write_timestamp(out, units, per_second,
                               type.id() == TypeId::TimestampTz ? &clock : nullptr);
      });
    case TypeId::Interval:
      return written<Interval>(operands, write_interval);
    case TypeId::Uuid:
      return written<std::string_view>(operands, write_uuid);
    case TypeId::Blob:
      return map_rows(operands, [room = std::string()](std::string_view bytes) mutable {
        room.resize(bytes.size() * 4);
        return std::string_view(room.data(), write_blob(room.data(), bytes));
      });
    case TypeId::List:
    case TypeId::Map:
    case TypeId::Struct:
      return nested_to_text(column, zone);
    default:
      return written<int64_t>(operands,
                              [](char* out, int64_t number) { return write_integer(out, number); });
  }
}

std::string to_text(const Value& value) {
  if (value.is_null()) return "NULL";
  return to_text(Column::constant(value, 1), TimeZone()).value(0).as_string();
}

}  // namespace riffle
