// Types and values. The parts of a nested value have no types of their own on the wire, so they
// cannot disagree with the whole.

#include "expr/numbers.h"
#include "stages/wire/archive.h"

namespace riffle::wire {
namespace {

bool has_unit(TypeId id) { return id >= TypeId::Time && id <= TypeId::TimestampTz; }

const Type& part_type(const Type& whole, size_t part) {
  return whole.is_list() ? whole.element() : whole.fields()[part].type;
}

}  // namespace

void Writer::leaf(const Type& type) {
  number(static_cast<uint64_t>(type.id()));
  if (has_unit(type.id())) number(static_cast<uint64_t>(type.unit()));
  if (type.id() == TypeId::Decimal) {
    number(static_cast<uint64_t>(type.precision()));
    number(static_cast<uint64_t>(type.scale()));
  }
  if (!type.is_nested()) return;
  shared(type.fields().empty() ? nullptr : type.fields().data(), types_, [&] {
    if (type.id() == TypeId::List) return leaf(type.element());
    if (type.id() == TypeId::Map) {
      for (const Field& field : type.element().fields()) leaf(field.type);
      return;
    }
    number(type.fields().size());
    for (const auto& [name, field_type] : type.fields()) {
      leaf(name);
      leaf(field_type);
    }
  });
}

void Reader::leaf(Type& type) {
  const auto id = static_cast<TypeId>(number(static_cast<uint64_t>(TypeId::Struct)));
  type = id;
  if (has_unit(id)) {
    type = Type(id, static_cast<TimeUnit>(number(static_cast<uint64_t>(TimeUnit::Nano))));
  } else if (id == TypeId::Decimal) {
    const uint64_t precision = number(Type::max_decimal_precision);
    expect(precision > 0, "a decimal has no digits");
    type = Type::decimal(static_cast<int>(precision), static_cast<int>(number(precision)));
  } else if (type.is_nested()) {
    type = shared(types_, [&] { return nested_type(id); });
    if (type.id() == TypeId::Null) type = Type::structure({});
    expect(type.id() == id, "a type has the parts of another");
  }
}

Type Reader::nested_type(TypeId id) {
  if (id == TypeId::Struct) {
    Schema fields;
    for (size_t left = count(); left > 0; --left) {
      auto& [name, type] = fields.emplace_back();
      leaf(name);
      leaf(type);
    }
    return Type::structure(std::move(fields));
  }
  Type first;
  leaf(first);
  if (id == TypeId::List) return Type::list(std::move(first));
  Type second;
  leaf(second);
  return Type::map(std::move(first), std::move(second));
}

void Writer::leaf(const Value& value) {
  leaf(value.type());
  content(value, value.type());
}

void Reader::leaf(Value& value) {
  Type type;
  leaf(type);
  value = content(type);
}

void Writer::content(const Value& value, const Type& type) {
  number(value.is_null() ? 0 : 1);
  if (value.is_null()) return;
  if (type.is_nested()) {
    const std::vector<Value>& parts = value.parts();
    if (type.is_list()) number(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) content(parts[i], part_type(type, i));
  } else if (type.is_string()) {
    leaf(value.as_string());
  } else if (type.is_floating()) {
    leaf(value.as_real());
  } else if (type.id() == TypeId::Interval) {
    const auto [months, days, micros] = value.as_interval();
    number(static_cast<uint32_t>(months));
    number(static_cast<uint32_t>(days));
    number(static_cast<uint64_t>(micros));
  } else {
    leaf(value.as_integer());
  }
}

Value Reader::content(const Type& type) {
  if (number(type.id() == TypeId::Null ? 0 : 1) == 0) return Value(type);
  if (type.is_nested()) {
    const size_t size = type.is_list() ? count() : type.fields().size();
    std::vector<Value> parts;
    while (parts.size() < size) parts.push_back(content(part_type(type, parts.size())));
    return Value::nested(type, std::move(parts));
  }
  if (type.is_string()) {
    const std::string_view bytes = take(count());
    expect(type.id() != TypeId::Uuid || bytes.size() == 16, "a UUID does not have 16 bytes");
    return Value::string(type, std::string(bytes));
  }
  if (type.is_floating()) {
    double real = 0;
    leaf(real);
    return Value::real(type, real);
  }
  if (type.id() == TypeId::Interval) {
    constexpr uint32_t most = std::numeric_limits<uint32_t>::max();
    return Value::interval({.months = static_cast<int32_t>(number(most)),
                            .days = static_cast<int32_t>(number(most)),
                            .micros = static_cast<int64_t>(number())});
  }
  Int128 integer = 0;
  leaf(integer);
  // A file's decimals may have more digits than it says.
  expect(type.id() == TypeId::Decimal || range_of(type).contains(integer),
         "a value is out of its type's range");
  return Value::integer(type, integer);
}

}  // namespace riffle::wire
