#include "columns/type.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "columns/cells.h"

namespace riffle {
namespace {

constexpr std::array<std::string_view, 21> plain_names = {
    "NULL",      "BOOLEAN",   "TINYINT",     "SMALLINT", "INTEGER", "BIGINT",  "UTINYINT",
    "USMALLINT", "UINTEGER",  "UBIGINT",     "FLOAT",    "DOUBLE",  "DECIMAL", "DATE",
    "TIME",      "TIMESTAMP", "TIMESTAMPTZ", "INTERVAL", "VARCHAR", "BLOB",    "UUID"};

std::string_view unit_suffix(TimeUnit unit) {
  if (unit == TimeUnit::Micro) return "";
  return unit == TimeUnit::Milli ? "_MS" : "_NS";
}

}  // namespace

Type Type::decimal(int precision, int scale) {
  Type type(TypeId::Decimal);
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

Type Type::structure(std::vector<Field> fields) {
  Type type(TypeId::Struct);
  type.fields_ = std::make_shared<const std::vector<Field>>(std::move(fields));
  return type;
}

Type Type::list(Type element) {
  Type type = structure({{.name = "element", .type = std::move(element)}});
  type.id_ = TypeId::List;
  return type;
}

Type Type::map(Type key, Type value) {
  Type type = list(structure(
      {{.name = "key", .type = std::move(key)}, {.name = "value", .type = std::move(value)}}));
  type.id_ = TypeId::Map;
  return type;
}

std::span<const Field> Type::fields() const {
  return fields_ ? std::span<const Field>(*fields_) : std::span<const Field>();
}

const Type& Type::element() const { return fields_->front().type; }

size_t Type::width() const {
  if (is_nested()) return is_list() ? sizeof(ListRef) : 0;
  return visit_cell(*this, []<class T>() { return sizeof(T); });
}

std::string Type::name() const {
  switch (id_) {
    case TypeId::Decimal:
      return text("DECIMAL({},{})", precision(), scale());
    case TypeId::List:
      return element().name() + "[]";
    case TypeId::Map:
      return text("MAP({}, {})", element().fields()[0].type.name(),
                  element().fields()[1].type.name());
    case TypeId::Struct: {
      std::vector<std::string> parts;
      for (const Field& field : fields()) parts.push_back(field.name + " " + field.type.name());
      return text("STRUCT({})", join(parts, ", "));
    }
    default:
      return text("{}{}", plain_names[static_cast<size_t>(id_)], unit_suffix(unit_));
  }
}

bool Type::operator==(const Type& other) const {
  return id_ == other.id_ && unit_ == other.unit_ && precision_ == other.precision_ &&
         scale_ == other.scale_ &&
         (fields_ == other.fields_ || std::ranges::equal(fields(), other.fields()));
}

void throw_unexpected_type(const Type& type) {
  throw internal_error("did not expect the type {} here", type.name());
}

}  // namespace riffle
