#include "storage/writers/shredding.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "columns/gather.h"

namespace riffle {
namespace {

using Logical = parquet::LogicalType;
using Physical = parquet::Type;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using Visit = std::function<void(const Levels&, const Column&)>;

struct LeafType {
  std::shared_ptr<const Logical> logical;
  Physical::type physical;
  int length = -1;
};

LeafType leaf_type(const Type& type) {
  auto unit = Logical::TimeUnit::MICROS;
  if (type.unit() == TimeUnit::Milli) unit = Logical::TimeUnit::MILLIS;
  if (type.unit() == TimeUnit::Nano) unit = Logical::TimeUnit::NANOS;
  const auto integer = [](bool is_wide) { return is_wide ? Physical::INT64 : Physical::INT32; };
  switch (type.id()) {
    case TypeId::Null:
      return {Logical::Null(), Physical::INT32};
    case TypeId::Boolean:
      return {Logical::None(), Physical::BOOLEAN};
    case TypeId::Float:
      return {Logical::None(), Physical::FLOAT};
    case TypeId::Double:
      return {Logical::None(), Physical::DOUBLE};
    case TypeId::Decimal: {
      const auto logical = Logical::Decimal(type.precision(), type.scale());
      if (type.precision() > 18) return {logical, Physical::FIXED_LEN_BYTE_ARRAY, 16};
      return {logical, integer(type.precision() > 9)};
    }
    case TypeId::Date:
      return {Logical::Date(), Physical::INT32};
    case TypeId::Time:
      return {Logical::Time(false, unit), integer(type.unit() != TimeUnit::Milli)};
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return {Logical::Timestamp(type.id() == TypeId::TimestampTz, unit), Physical::INT64};
    case TypeId::Interval:
      return {Logical::Interval(), Physical::FIXED_LEN_BYTE_ARRAY, 12};
    case TypeId::Varchar:
      return {Logical::String(), Physical::BYTE_ARRAY};
    case TypeId::Blob:
      return {Logical::None(), Physical::BYTE_ARRAY};
    case TypeId::Uuid:
      return {Logical::UUID(), Physical::FIXED_LEN_BYTE_ARRAY, 16};
    default:
      return {Logical::Int(static_cast<int>(8 * type.width()), type.is_signed_integer()),
              integer(type.width() == 8)};
  }
}

parquet::schema::NodeVector nodes_of(std::span<const Field> fields);

NodePtr node_of(const std::string& name, const Type& type,
                Repetition::type repetition = Repetition::OPTIONAL) {
  if (type.id() == TypeId::Struct) {
    if (type.fields().empty()) {
      throw user_error("Parquet cannot hold \"{}\", a struct without fields; leave it out", name);
    }
    return GroupNode::Make(name, repetition, nodes_of(type.fields()));
  }
  if (type.id() == TypeId::List) {
    const NodePtr list =
        GroupNode::Make("list", Repetition::REPEATED, {node_of("element", type.element())});
    return GroupNode::Make(name, repetition, {list}, Logical::List());
  }
  if (type.id() == TypeId::Map) {
    const std::span<const Field> entry = type.element().fields();
    const NodePtr entries = GroupNode::Make(
        "key_value", Repetition::REPEATED,
        {node_of("key", entry[0].type, Repetition::REQUIRED), node_of("value", entry[1].type)});
    return GroupNode::Make(name, repetition, {entries}, Logical::Map());
  }
  const LeafType leaf = leaf_type(type);
  return parquet::schema::PrimitiveNode::Make(name, repetition, leaf.logical, leaf.physical,
                                              leaf.length);
}

parquet::schema::NodeVector nodes_of(std::span<const Field> fields) {
  parquet::schema::NodeVector nodes;
  for (const Field& field : fields) nodes.push_back(node_of(field.name, field.type));
  return nodes;
}

// Below, the rows of `column` are the entries of `levels` that are still present, in order.

/// The same rows, flat and without the NULLs.
Column without_nulls(const Column& column) {
  if (column.type().id() == TypeId::Null) return Column::flat(column.type(), 0, {});
  const uint8_t* valid = column.validity();
  if (valid == nullptr) return column;
  RowList rows(column.size());
  size_t count = 0;
  for (size_t row = 0; row < column.size(); ++row) {
    rows[count] = static_cast<uint32_t>(row);
    count += valid[row];
  }
  rows.truncate(count);
  return count == column.size() ? column : take(column, rows);
}

/// The levels within an optional field.
Levels enter_field(const Column& column, Levels levels) {
  const Buffer definition = Buffer::of<int16_t>(levels.entries);
  const int16_t* before = levels.definition.data<int16_t>();
  auto* after = definition.data<int16_t>();
  const uint8_t* valid = column.validity();
  const bool may_be_valid = column.type().id() != TypeId::Null;
  for (size_t entry = 0, row = 0; entry < levels.entries; ++entry) {
    after[entry] = before[entry];
    if (before[entry] != levels.present) continue;
    if (may_be_valid && (valid == nullptr || valid[row] != 0)) ++after[entry];
    ++row;
  }
  levels.definition = definition;
  ++levels.present;
  return levels;
}

/// Gives each element an entry of `levels`, and returns the elements.
Column enter_lists(const Column& lists, Levels& levels) {
  const std::span cells(lists.cells<ListRef>(), lists.size());
  size_t elements = 0;
  size_t added = 0;
  for (const ListRef cell : cells) {
    elements += cell.size;
    added += std::max(cell.size, 1U) - 1;
  }
  const Levels inner{.entries = levels.entries + added,
                     .definition = Buffer::of<int16_t>(levels.entries + added),
                     .repetition = Buffer::of<int16_t>(levels.entries + added),
                     .present = static_cast<int16_t>(levels.present + 1),
                     .lists = static_cast<int16_t>(levels.lists + 1)};
  const RowList rows(elements);
  uint32_t* row = rows.begin();
  auto* definition = inner.definition.data<int16_t>();
  auto* repetition = inner.repetition.data<int16_t>();
  auto cell = cells.begin();
  for (size_t entry = 0; entry < levels.entries; ++entry) {
    const int16_t level = levels.definition.data<int16_t>()[entry];
    const ListRef list = level == levels.present ? *cell++ : ListRef();
    *repetition++ = levels.repetition ? levels.repetition.data<int16_t>()[entry] : int16_t{0};
    if (list.size == 0) {
      *definition++ = level;
      continue;
    }
    definition = std::fill_n(definition, list.size, inner.present);
    repetition = std::fill_n(repetition, list.size - 1, inner.lists);
    std::iota(row, row + list.size, list.offset);
    row += list.size;
  }
  levels = inner;
  return take(lists.children()[0], rows).flattened();
}

void shred_field(const Column& column, const Levels& levels, const Visit& visit);

/// `column` is flat and has no NULL.
void shred_values(const Column& column, Levels levels, const Visit& visit) {
  const Type& type = column.type();
  if (!type.is_nested()) {
    visit(levels, column);
  } else if (type.id() == TypeId::Struct) {
    for (const Column& child : column.children()) shred_field(child, levels, visit);
  } else if (const Column elements = enter_lists(column, levels); type.id() == TypeId::List) {
    shred_field(elements, levels, visit);
  } else {
    const Column keys = without_nulls(elements.children()[0].flattened());
    if (keys.size() < elements.size()) {
      throw user_error("a map has a NULL key, which Parquet cannot hold");
    }
    shred_values(keys, levels, visit);
    shred_field(elements.children()[1], levels, visit);
  }
}

void shred_field(const Column& column, const Levels& levels, const Visit& visit) {
  const Column flat = column.flattened();
  shred_values(without_nulls(flat), enter_field(flat, levels), visit);
}

}  // namespace

NodePtr parquet_schema(const Schema& schema) {
  return GroupNode::Make("schema", Repetition::REQUIRED, nodes_of(schema));
}

size_t leaf_count(const Type& type) {
  if (!type.is_nested()) return 1;
  size_t count = 0;
  for (const Field& field : type.fields()) count += leaf_count(field.type);
  return count;
}

void shred(const Column& column, const Visit& visit) {
  const size_t rows = column.size();
  shred_field(column, {.entries = rows, .definition = Buffer::filled(rows * sizeof(int16_t), 0)},
              visit);
}

}  // namespace riffle
