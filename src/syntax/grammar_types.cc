// The names of types.

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>

#include "base/names.h"
#include "syntax/grammar.h"

namespace riffle::grammar {
namespace {

/// Arrow's readers refuse schemas that are nested much deeper.
constexpr size_t max_type_depth = 32;

struct TypeName {
  std::string_view name;
  TypeId id;
  TimeUnit unit = TimeUnit::Micro;
};

constexpr auto type_names = std::to_array<TypeName>({
    {"BOOLEAN", TypeId::Boolean},
    {"BOOL", TypeId::Boolean},
    {"TINYINT", TypeId::Int8},
    {"INT1", TypeId::Int8},
    {"SMALLINT", TypeId::Int16},
    {"INT2", TypeId::Int16},
    {"INT16", TypeId::Int16},
    {"SHORT", TypeId::Int16},
    {"INTEGER", TypeId::Int32},
    {"INT", TypeId::Int32},
    {"INT4", TypeId::Int32},
    {"INT32", TypeId::Int32},
    {"BIGINT", TypeId::Int64},
    {"INT8", TypeId::Int64},
    {"INT64", TypeId::Int64},
    {"LONG", TypeId::Int64},
    {"UTINYINT", TypeId::UInt8},
    {"UINT8", TypeId::UInt8},
    {"USMALLINT", TypeId::UInt16},
    {"UINT16", TypeId::UInt16},
    {"UINTEGER", TypeId::UInt32},
    {"UINT32", TypeId::UInt32},
    {"UBIGINT", TypeId::UInt64},
    {"UINT64", TypeId::UInt64},
    {"FLOAT", TypeId::Float},
    {"FLOAT4", TypeId::Float},
    {"REAL", TypeId::Float},
    {"DOUBLE", TypeId::Double},
    {"FLOAT8", TypeId::Double},
    {"DECIMAL", TypeId::Decimal},
    {"NUMERIC", TypeId::Decimal},
    {"HUGEINT", TypeId::Decimal},
    {"DATE", TypeId::Date},
    {"TIME", TypeId::Time},
    {"TIME_NS", TypeId::Time, TimeUnit::Nano},
    {"TIMESTAMP", TypeId::Timestamp},
    {"DATETIME", TypeId::Timestamp},
    {"TIMESTAMP_MS", TypeId::Timestamp, TimeUnit::Milli},
    {"TIMESTAMP_US", TypeId::Timestamp},
    {"TIMESTAMP_NS", TypeId::Timestamp, TimeUnit::Nano},
    {"TIMESTAMPTZ", TypeId::TimestampTz},
    {"INTERVAL", TypeId::Interval},
    {"VARCHAR", TypeId::Varchar},
    {"TEXT", TypeId::Varchar},
    {"JSON", TypeId::Varchar},
    {"STRING", TypeId::Varchar},
    {"CHAR", TypeId::Varchar},
    {"CHARACTER", TypeId::Varchar},
    {"BLOB", TypeId::Blob},
    {"BYTEA", TypeId::Blob},
    {"BINARY", TypeId::Blob},
    {"VARBINARY", TypeId::Blob},
    {"UUID", TypeId::Uuid},
    {"MAP", TypeId::Map},
    {"STRUCT", TypeId::Struct},
});

const TypeName* find_type_name(const Token& token) {
  for (const TypeName& entry : type_names) {
    if (token.is(entry.name)) return &entry;
  }
  return nullptr;
}

[[noreturn]] void fail_type_name(TokenStream& tokens) {
  const Token& token = tokens.peek();
  if (token.kind != TokenKind::Word) tokens.fail("a type");
  std::vector<std::string> known;
  known.reserve(type_names.size());
  for (const TypeName& entry : type_names) known.emplace_back(entry.name);
  throw error_at(token.span, "no type \"{}\"{}", token.text, did_you_mean(token.text, known));
}

int number_between(TokenStream& tokens, std::string_view what, int low, int high) {
  if (tokens.peek().kind != TokenKind::Number) tokens.fail(what);
  const Token token = tokens.take();
  const char* end = token.text.data() + token.text.size();
  int number = -1;
  if (std::from_chars(token.text.data(), end, number).ptr != end || number < low || number > high) {
    throw error_at(token.span, "expected {} from {} to {}", what, low, high);
  }
  return number;
}

std::optional<int> bracketed_number(TokenStream& tokens, std::string_view what, int high) {
  if (!tokens.at("(")) return std::nullopt;
  const SourceSpan opening = tokens.open("(");
  const int number = number_between(tokens, what, 0, high);
  tokens.close(")", opening);
  return number;
}

Type decimal_type(TokenStream& tokens) {
  if (!tokens.at("(")) return Type::decimal(18, 3);
  const SourceSpan opening = tokens.open("(");
  const int precision = number_between(tokens, "a precision", 1, Type::max_decimal_precision);
  const int scale = tokens.accept(",") ? number_between(tokens, "a scale", 0, precision) : 0;
  tokens.close(")", opening);
  return Type::decimal(precision, scale);
}

Type time_type(TokenStream& tokens, const TypeName& name) {
  TimeUnit unit = name.unit;
  if (const std::optional<int> digits = bracketed_number(tokens, "a precision", 9)) {
    unit = *digits <= 3 ? TimeUnit::Milli : TimeUnit::Micro;
    if (*digits > 6) unit = TimeUnit::Nano;
  }
  const SourceSpan start = tokens.peek().span;
  const bool zoned = tokens.accept("WITH", "TIME");
  if (zoned || tokens.accept("WITHOUT", "TIME")) tokens.expect("ZONE");
  if (zoned && name.id == TypeId::Time) {
    throw unsupported(tokens.since(start), "TIME WITH TIME ZONE");
  }
  return {zoned ? TypeId::TimestampTz : name.id, unit};
}

Type struct_type(TokenStream& tokens) {
  const SourceSpan start = tokens.peek().span;
  std::vector<Field> fields;
  std::set<std::string> seen;
  tokens.list("(", ")", [&] {
    ast::Name name = tokens.take_label("a field name");
    if (!seen.insert(fold_case(name.text)).second) {
      throw error_at(name.span, "there are two fields \"{}\"; rename one", name.text);
    }
    fields.push_back({std::move(name.text), type(tokens)});
  });
  if (fields.empty()) throw error_at(tokens.since(start), "a struct needs at least one field");
  return Type::structure(std::move(fields));
}

Type map_type(TokenStream& tokens) {
  const SourceSpan opening = tokens.open("(");
  Type key = type(tokens);
  tokens.expect(",");
  Type value = type(tokens);
  tokens.close(")", opening);
  return Type::map(std::move(key), std::move(value));
}

Type named_type(TokenStream& tokens) {
  constexpr int longest_varchar = 1 << 30;
  const TypeName* name = find_type_name(tokens.peek());
  if (name == nullptr) fail_type_name(tokens);
  tokens.take();
  switch (name->id) {
    case TypeId::Double:
      tokens.accept("PRECISION");
      return name->id;
    case TypeId::Decimal:
      if (name->name == "HUGEINT") return Type::decimal(Type::max_decimal_precision, 0);
      return decimal_type(tokens);
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return time_type(tokens, *name);
    case TypeId::Varchar:
      tokens.accept("VARYING");
      bracketed_number(tokens, "a length", longest_varchar);
      return name->id;
    case TypeId::Map:
      return map_type(tokens);
    case TypeId::Struct:
      return struct_type(tokens);
    default:
      return name->id;
  }
}

size_t depth_of(const Type& type) {
  size_t deepest = 0;
  for (const Field& field : type.fields()) deepest = std::max(deepest, depth_of(field.type));
  return deepest + 1;
}

}  // namespace

Type type(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens);
  const SourceSpan start = tokens.peek().span;
  Type result = named_type(tokens);
  for (size_t depth = depth_of(result); depth <= max_type_depth; ++depth) {
    if (!tokens.accept("[", "]")) return result;
    result = Type::list(std::move(result));
  }
  throw error_at(tokens.since(start), "this type is nested more than {} levels deep; simplify it",
                 max_type_depth);
}

bool at_typed_literal(TokenStream& tokens) {
  if (find_type_name(tokens.peek()) == nullptr) return false;
  const Token& next = tokens.peek(1);
  return next.kind == TokenKind::String ||
         ((next.is("WITH") || next.is("WITHOUT")) && tokens.peek(2).is("TIME"));
}

}  // namespace riffle::grammar
