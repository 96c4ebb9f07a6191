#include "plan/bind/literals.h"

#include <charconv>
#include <limits>
#include <string_view>

namespace riffle::binding {
namespace {

template <class T>
bool fits(Int128 number) {
  return number >= std::numeric_limits<T>::min() && number <= std::numeric_limits<T>::max();
}

Value double_of(std::string_view spelling) {
  double number = 0;
  const char* begin = spelling.data();
  if (std::from_chars(begin, begin + spelling.size(), number).ec != std::errc()) {
    throw user_error("this number is out of the range of DOUBLE");
  }
  return Value::real(TypeId::Double, number);
}

Value number_of(std::string_view spelling) {
  if (spelling.find('e') != std::string_view::npos) return double_of(spelling);
  const bool negative = spelling.starts_with('-');
  std::string_view digits = spelling.substr(negative ? 1 : 0);
  while (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') digits.remove_prefix(1);
  const size_t point = digits.find('.');
  const bool is_whole = point == std::string_view::npos;
  const size_t precision = digits.size() - (is_whole ? 0 : 1);
  if (precision > Type::max_decimal_precision) return double_of(spelling);

  Int128 number = 0;
  for (const char digit : digits) {
    if (digit != '.') number = number * 10 + (digit - '0');
  }
  if (negative) number = -number;
  if (!is_whole) {
    const Type type =
        Type::decimal(static_cast<int>(precision), static_cast<int>(precision - point));
    return Value::integer(type, number);
  }
  if (fits<int32_t>(number)) return Value::integer(TypeId::Int32, number);
  if (fits<int64_t>(number)) return Value::integer(TypeId::Int64, number);
  return Value::integer(Type::decimal(Type::max_decimal_precision, 0), number);
}

}  // namespace

Value value_of(const ast::Literal& literal) {
  switch (literal.kind) {
    case ast::Literal::Kind::Boolean:
      return Value::boolean(literal.text == "true");
    case ast::Literal::Kind::Number:
      return number_of(literal.text);
    case ast::Literal::Kind::String:
      return Value::varchar(literal.text);
    case ast::Literal::Kind::Null:
      break;
  }
  return Value();
}

}  // namespace riffle::binding
