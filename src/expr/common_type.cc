#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "expr/cast.h"
#include "expr/node.h"
#include "expr/numbers.h"

namespace riffle {
namespace {

Type common_integer(const Type& a, const Type& b) {
  const Range<> x = range_of(a);
  const Range<> y = range_of(b);
  for (const TypeId id : {a.id(), b.id(), TypeId::Int16, TypeId::Int32, TypeId::Int64}) {
    const Range<> range = range_of(id);
    if (range.contains(std::min(x.min, y.min)) && range.contains(std::max(x.max, y.max))) return id;
  }
  return huge_integer();
}

Type common_number(const Type& a, const Type& b) {
  if (a.id() == TypeId::Double || b.id() == TypeId::Double) return TypeId::Double;
  if (a.is_floating() || b.is_floating()) return TypeId::Float;
  if (a.is_integer() && b.is_integer()) return common_integer(a, b);
  const Type x = as_decimal(a);
  const Type y = as_decimal(b);
  const int scale = std::max(x.scale(), y.scale());
  const int whole = std::max(x.precision() - x.scale(), y.precision() - y.scale());
  // Where both cannot fit, a value that is too large fails, rather than all being rounded.
  return Type::decimal(std::min(whole + scale, Type::max_decimal_precision), scale);
}

std::optional<Type> common_struct(const Type& a, const Type& b) {
  std::vector<Field> fields(a.fields().begin(), a.fields().end());
  for (const Field& field : b.fields()) {
    const auto known = std::ranges::find_if(
        fields, [&](const Field& other) { return same_name(other.name, field.name); });
    if (known == fields.end()) {
      fields.push_back(field);
      continue;
    }
    const auto type = common_type(known->type, field.type);
    if (!type) return std::nullopt;
    known->type = *type;
  }
  return Type::structure(std::move(fields));
}

std::optional<Type> common_nested(const Type& a, const Type& b) {
  if (a.id() == TypeId::Struct) return common_struct(a, b);
  const auto element = common_type(a.element(), b.element());
  if (!element) return std::nullopt;
  if (a.id() == TypeId::List) return Type::list(*element);
  return Type::map(element->fields()[0].type, element->fields()[1].type);
}

bool is_integer_literal(const ExprPtr& expr) {
  return expr->is_literal && expr->type.is_integer() && !expr->value.is_null();
}

}  // namespace

std::optional<Type> common_type(const Type& a, const Type& b) {
  if (a.id() > b.id()) return common_type(b, a);
  if (a == b || a.id() == TypeId::Null) return b;
  if (a.id() == TypeId::Boolean && b.is_numeric()) return b;
  if (a.is_numeric() && b.is_numeric()) return common_number(a, b);
  if (a.id() == TypeId::Date && b.is_timestamp()) return b;
  if ((a.is_timestamp() && b.is_timestamp()) || (a.id() == TypeId::Time && b.id() == a.id())) {
    return Type(b.id(), std::max(a.unit(), b.unit()));
  }
  if (a.id() == b.id() && a.is_nested()) return common_nested(a, b);
  return std::nullopt;
}

std::optional<Type> common_type_of(std::span<const ExprPtr> exprs) {
  std::optional<Type> type = Type();
  for (const ExprPtr& expr : exprs) {
    if (type && !is_text_constant(expr) && !is_integer_literal(expr)) {
      type = common_type(*type, expr->type);
    }
  }
  for (const ExprPtr& expr : exprs) {
    if (!type || !is_integer_literal(expr)) continue;
    const bool fits = type->is_integer() && range_of(*type).contains(expr->value.as_integer());
    if (!fits) type = common_type(*type, expr->type);
  }
  if (type == Type() && std::ranges::any_of(exprs, is_text_constant)) return TypeId::Varchar;
  return type;
}

Type unify(std::span<ExprPtr> exprs, std::string_view purpose, const ExprContext& context) {
  const auto type = common_type_of(exprs);
  if (!type) {
    std::vector<std::string> names;
    for (const ExprPtr& expr : exprs) {
      std::string name = expr->type.name();
      const bool is_new = std::ranges::find(names, name) == names.end();
      if (is_new && expr->type.id() != TypeId::Null) names.push_back(std::move(name));
    }
    throw user_error("cannot mix {} in {}; CAST them to one type", join(names, " and "), purpose);
  }
  for (ExprPtr& expr : exprs) expr = make_cast(expr, *type, context);
  return *type;
}

}  // namespace riffle
