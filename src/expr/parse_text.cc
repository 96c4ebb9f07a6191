#include "expr/parse_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "expr/numbers.h"

namespace riffle {
namespace {

/// Digits, with single underscores between them.
std::string_view take_digits(TextCursor& cursor) {
  const std::string_view rest = cursor.rest();
  size_t count = 0;
  while (count < rest.size() &&
         (is_digit(rest[count]) || (rest[count] == '_' && count > 0 && count + 1 < rest.size() &&
                                    is_digit(rest[count + 1])))) {
    ++count;
  }
  return cursor.take(count);
}

template <class T>
std::optional<T> parse_whole(std::string_view bytes, int base) {
  T number = 0;
  const auto [end, error] = std::from_chars(bytes.begin(), bytes.end(), number, base);
  if (error != std::errc() || end != bytes.end()) return std::nullopt;
  return number;
}

template <class T>
std::optional<double> parse_real(std::string_view bytes) {
  bytes = without_outer_spaces(bytes);
  if (bytes.starts_with('+') && !bytes.starts_with("+-")) bytes.remove_prefix(1);
  T number = 0;
  const auto [end, error] = std::from_chars(bytes.begin(), bytes.end(), number);
  if (end != bytes.end() || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc()) return number;
  const double sign = bytes.starts_with('-') ? -1 : 1;
  return parse_scaled(bytes, 0) == 0 ? sign * 0.0 : sign * HUGE_VAL;
}

std::optional<char> parse_hex_byte(std::string_view digits) {
  if (digits.size() != 2) return std::nullopt;
  return parse_whole<uint8_t>(digits, 16);
}

/// Takes text up to one of `ends` that is outside all quotes and brackets.
std::optional<Value> take_part(TextCursor& cursor, std::string_view ends) {
  cursor.skip_spaces();
  std::string part;
  size_t depth = 0;
  size_t quoted_size = 0;
  bool was_quoted = false;
  while (depth > 0 || ends.find(cursor.peek()) == std::string_view::npos) {
    if (cursor.at_end()) return std::nullopt;
    const char c = cursor.take(1)[0];
    if (c != '\'' && c != '"') {
      if (c == '[' || c == '{' || c == '(') ++depth;
      if (depth > 0 && (c == ']' || c == '}' || c == ')')) --depth;
      part += c;
      continue;
    }
    // Inside brackets, quotes and escapes are left for the parse of that part.
    if (depth > 0) part += c;
    while (!cursor.skip(c)) {
      if (cursor.at_end()) return std::nullopt;
      if (cursor.skip('\\') && depth > 0) part += '\\';
      part += cursor.take(1);
    }
    if (depth > 0) part += c;
    was_quoted = true;
    quoted_size = part.size();
  }
  while (part.size() > quoted_size && is_space(part.back())) part.pop_back();
  if (!was_quoted && same_name(part, "null")) return Value(TypeId::Varchar);
  return Value::varchar(std::move(part));
}

/// Reads one element, entry or field into `parts`.
bool add_part(TextCursor& cursor, const Type& type, std::vector<Value>& parts) {
  if (type.id() == TypeId::List) {
    const auto element = take_part(cursor, ",]");
    if (element) parts.push_back(*element);
    return element.has_value();
  }
  const auto key = take_part(cursor, type.id() == TypeId::Map ? "=" : ":");
  cursor.take(1);
  const auto value = take_part(cursor, ",}");
  if (!key || !value || key->is_null()) return false;
  if (type.id() == TypeId::Map) {
    parts.push_back(Value::nested(type.element(), {*key, *value}));
    return true;
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!same_name(type.fields()[i].name, key->as_string())) continue;
    parts[i] = *value;
    return true;
  }
  return false;
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view bytes) {
  for (const std::string_view word : {"true", "t", "yes", "y", "1"}) {
    if (same_name(bytes, word)) return true;
  }
  for (const std::string_view word : {"false", "f", "no", "n", "0"}) {
    if (same_name(bytes, word)) return false;
  }
  return std::nullopt;
}

std::optional<Int128> parse_scaled(std::string_view bytes, int scale) {
  TextCursor cursor(without_outer_spaces(bytes));
  const int sign = cursor.sign();
  const std::string_view whole = take_digits(cursor);
  const std::string_view fraction = cursor.skip('.') ? take_digits(cursor) : "";
  // How many digits come before the point of the scaled number.
  int64_t wanted = std::ranges::count_if(whole, is_digit) + scale;
  if (cursor.skip('e') || cursor.skip('E')) {
    const int exponent_sign = cursor.sign();
    const auto exponent = cursor.number(9);
    if (!exponent) return std::nullopt;
    wanted += exponent_sign * *exponent;
  }
  if (!cursor.at_end() || (whole.empty() && fraction.empty())) return std::nullopt;

  constexpr Int128 full = power_of_ten(Type::max_decimal_precision - 1);
  Int128 number = 0;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (digit == '_') continue;
      if (wanted <= 0) return sign * (number + static_cast<int>(wanted == 0 && digit >= '5'));
      if (number >= full) return std::nullopt;
      number = (number * 10) + (digit - '0');
      --wanted;
    }
  }
  for (; wanted > 0 && number != 0; --wanted) {
    if (number >= full) return std::nullopt;
    number *= 10;
  }
  return sign * number;
}

std::optional<Int128> parse_integer(std::string_view bytes) {
  if (const auto plain = parse_whole<int64_t>(bytes, 10)) return *plain;
  TextCursor cursor(without_outer_spaces(bytes));
  if (cursor.skip("0x")) return parse_whole<uint64_t>(cursor.rest(), 16);
  if (cursor.skip("0b")) return parse_whole<uint64_t>(cursor.rest(), 2);
  return parse_scaled(bytes, 0);
}

std::optional<double> parse_double(std::string_view bytes) { return parse_real<double>(bytes); }

std::optional<double> parse_float(std::string_view bytes) { return parse_real<float>(bytes); }

std::optional<std::string> parse_blob(std::string_view bytes) {
  std::string blob;
  for (TextCursor cursor(bytes); !cursor.at_end();) {
    if (!cursor.skip('\\')) {
      blob += cursor.take(1);
      continue;
    }
    const auto byte = cursor.skip('x') ? parse_hex_byte(cursor.take(2)) : std::nullopt;
    if (!byte) return std::nullopt;
    blob += *byte;
  }
  return blob;
}

std::optional<std::string> parse_uuid(std::string_view bytes) {
  if (bytes.starts_with('{') && bytes.ends_with('}')) bytes = bytes.substr(1, bytes.size() - 2);
  std::string uuid;
  for (TextCursor cursor(bytes); !cursor.at_end();) {
    if (cursor.skip('-')) continue;
    const auto byte = parse_hex_byte(cursor.take(2));
    if (!byte) return std::nullopt;
    uuid += *byte;
  }
  if (uuid.size() != 16) return std::nullopt;
  return uuid;
}

Type with_text_parts(const Type& type) {
  if (type.id() == TypeId::List) return Type::list(TypeId::Varchar);
  if (type.id() == TypeId::Map) return Type::map(TypeId::Varchar, TypeId::Varchar);
  std::vector<Field> fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, TypeId::Varchar});
  return Type::structure(std::move(fields));
}

std::optional<Value> parse_parts(std::string_view bytes, const Type& type) {
  const std::string_view brackets = type.id() == TypeId::List ? "[]" : "{}";
  TextCursor cursor(without_outer_spaces(bytes));
  if (!cursor.skip(brackets[0])) return std::nullopt;
  std::vector<Value> parts(type.is_list() ? 0 : type.fields().size(), Value(TypeId::Varchar));
  cursor.skip_spaces();
  for (bool more = cursor.peek() != brackets[1]; more; more = cursor.skip(',')) {
    if (!add_part(cursor, type, parts)) return std::nullopt;
  }
  if (!cursor.skip(brackets[1]) || !cursor.at_end()) return std::nullopt;
  return Value::nested(type, std::move(parts));
}

}  // namespace riffle
