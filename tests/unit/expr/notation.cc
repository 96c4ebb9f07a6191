#include "unit/expr/notation.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "expr/build.h"
#include "expr/cast.h"
#include "expr/text_cursor.h"

namespace riffle {
namespace {

constexpr int64_t start_of_2026 = 1'767'225'600'000'000;

const std::map<std::string, Type, std::less<>>& types() {
  static const std::map<std::string, Type, std::less<>> known = {
      {"bool", TypeId::Boolean},
      {"int8", TypeId::Int8},
      {"uint8", TypeId::UInt8},
      {"int32", TypeId::Int32},
      {"int64", TypeId::Int64},
      {"uint64", TypeId::UInt64},
      {"huge", Type::decimal(38, 0)},
      {"money", Type::decimal(9, 2)},
      {"float", TypeId::Float},
      {"double", TypeId::Double},
      {"text", TypeId::Varchar},
      {"blob", TypeId::Blob},
      {"uuid", TypeId::Uuid},
      {"date", TypeId::Date},
      {"time", TypeId::Time},
      {"timestamp", TypeId::Timestamp},
      {"timestamp_ms", {TypeId::Timestamp, TimeUnit::Milli}},
      {"timestamp_ns", {TypeId::Timestamp, TimeUnit::Nano}},
      {"timestamptz", TypeId::TimestampTz},
      {"interval", TypeId::Interval},
      {"ints", Type::list(TypeId::Int32)},
      {"map", Type::map(TypeId::Varchar, Type::list(TypeId::Int32))},
      {"point", Type::structure({{"x", TypeId::Int32}, {"title", TypeId::Varchar}})},
  };
  return known;
}

ExprPtr atom(const std::string& word) {
  for (ColumnId id = 0; id < test_columns().size(); ++id) {
    if (test_columns()[id].name == word) return make_column(id, test_columns()[id].type, word);
  }
  if (word == "null") return make_constant(Value());
  if (word == "true" || word == "false") return make_constant(Value::boolean(word == "true"));
  const Value digits = Value::varchar(word);
  if (word.find('e') != std::string::npos) return make_constant(cast(digits, TypeId::Double, {}));
  if (const size_t point = word.find('.'); point != std::string::npos) {
    const Type type = Type::decimal(static_cast<int>(std::ranges::count_if(word, is_digit)),
                                    static_cast<int>(word.size() - point - 1));
    return make_constant(cast(digits, type, {}));
  }
  for (const TypeId id : {TypeId::Int32, TypeId::Int64}) {
    const Value number = cast(digits, id, {}, OnFailure::Null);
    if (!number.is_null()) return make_constant(number);
  }
  return make_constant(cast(digits, Type::decimal(38, 0), {}));
}

ExprPtr apply(const std::string& name, const Exprs& args, const ExprContext& context) {
  const bool tries = name.starts_with("try_");
  if (const auto type = types().find(name.substr(tries ? 4 : 0)); type != types().end()) {
    return make_cast(args.at(0), type->second, context, tries ? OnFailure::Null : OnFailure::Throw);
  }
  const std::vector<std::string> symbols = {"=", "<>", "<", "<=", ">", ">="};
  if (const auto symbol = std::ranges::find(symbols, name); symbol != symbols.end()) {
    const auto comparison = static_cast<Comparison>(symbol - symbols.begin());
    const auto middle = args.begin() + (std::ssize(args) / 2);
    return make_row_comparison(comparison, {args.begin(), middle}, {middle, args.end()}, context);
  }
  if (name == "and") return make_and(args);
  if (name == "or") return make_or(args);
  if (name == "not") return make_not(args.at(0));
  if (name == "case") return make_case(args, context);
  if (name == "is_null") return make_is_null(args.at(0));
  if (name == "distinct") return make_is_distinct(args.at(0), args.at(1), context);
  if (name == "in") return make_in(args.at(0), {args.begin() + 1, args.end()}, context);
  if (name == "struct") return make_struct({"title", "y"}, args);
  return make_call(name == "at" ? "element_at_index" : name, args, context);
}

ExprPtr take_expr(TextCursor& cursor, const ExprContext& context) {
  const auto take_word = [&] {
    return std::string(cursor.take_while([](char c) { return c != ' ' && c != ')'; }));
  };
  cursor.skip_spaces();
  if (cursor.at_end()) throw std::invalid_argument("unbalanced parentheses");
  if (cursor.skip('\'')) {
    std::string quoted(cursor.take_while([](char c) { return c != '\''; }));
    cursor.take(1);
    return make_constant(Value::varchar(std::move(quoted)));
  }
  if (!cursor.skip('(')) return atom(take_word());
  const std::string name = take_word();
  Exprs args;
  while (!cursor.skip(')')) args.push_back(take_expr(cursor, context));
  return apply(name, args, context);
}

}  // namespace

const Schema& test_columns() {
  static const Schema columns = {
      {"b", TypeId::Boolean},
      {"i8", TypeId::Int8},
      {"i64", TypeId::Int64},
      {"u64", TypeId::UInt64},
      {"m", Type::decimal(9, 2)},
      {"f", TypeId::Float},
      {"x", TypeId::Double},
      {"s", TypeId::Varchar},
      {"d", TypeId::Date},
      {"ts", TypeId::Timestamp},
      {"tz", TypeId::TimestampTz},
      {"ms", {TypeId::Timestamp, TimeUnit::Milli}},
      {"ns", {TypeId::Timestamp, TimeUnit::Nano}},
      {"l", types().at("ints")},
      {"p", types().at("point")},
  };
  return columns;
}

ExprPtr parse_expr(std::string_view notation, const std::string& time_zone) {
  TextCursor cursor(notation);
  return take_expr(cursor, {start_of_2026, time_zone});
}

}  // namespace riffle
