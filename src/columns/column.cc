#include "columns/column.h"

#include <utility>

#include "columns/builder.h"
#include "columns/gather.h"

namespace riffle {

Column::Column(const Column& other) = default;
Column::Column(Column&& other) noexcept = default;
Column& Column::operator=(const Column& other) = default;
Column& Column::operator=(Column&& other) noexcept = default;
Column::~Column() = default;

Column Column::flat(Type type, size_t size, Buffer cells, Buffer validity, StringHeap heap) {
  Column column;
  column.type_ = std::move(type);
  column.size_ = size;
  column.cells_ = std::move(cells);
  column.validity_ = std::move(validity);
  column.heap_ = std::move(heap);
  return column;
}

Column Column::nested(Type type, size_t size, Buffer cells, Buffer validity,
                      std::vector<Column> children) {
  Column column = flat(std::move(type), size, std::move(cells), std::move(validity));
  column.children_ = std::make_shared<const std::vector<Column>>(std::move(children));
  return column;
}

Column Column::constant(const Value& value, size_t size) {
  return repeated(column_of(value.type(), {&value, 1}), size);
}

Column Column::repeated(const Column& one, size_t size) {
  Column column = flat(one.type(), size, {});
  column.encoding_ = Encoding::Constant;
  column.dictionary_ = std::make_shared<const Column>(one.base().slice(one.base_row(0), 1));
  return column;
}

Column Column::coded(std::shared_ptr<const Column> dictionary, size_t size, Buffer codes) {
  Column column = flat(dictionary->type(), size, std::move(codes));
  column.encoding_ = Encoding::Dictionary;
  column.dictionary_ = std::move(dictionary);
  return column;
}

std::span<const Column> Column::children() const {
  return children_ ? std::span<const Column>(*children_) : std::span<const Column>();
}

Value Column::value(size_t row) const {
  if (!is_flat()) return base().value(base_row(row));
  if (is_null(row)) return Value(type_);
  if (type_.is_nested()) {
    std::vector<Value> parts;
    if (type_.is_list()) {
      const ListRef list = cells<ListRef>()[row];
      for (size_t i = 0; i < list.size; ++i) parts.push_back(children()[0].value(list.offset + i));
    } else {
      for (const Column& field : children()) parts.push_back(field.value(row));
    }
    return Value::nested(type_, std::move(parts));
  }
  return visit_cell(type_, [&]<class T>() {
    const T& cell = cells<T>()[row];
    if constexpr (std::is_same_v<T, StringRef>) {
      return Value::string(type_, std::string(cell.view()));
    } else if constexpr (std::is_same_v<T, Interval>) {
      return Value::interval(cell);
    } else if constexpr (std::is_floating_point_v<T>) {
      return Value::real(type_, cell);
    } else {
      return Value::integer(type_, cell);
    }
  });
}

Column Column::slice(size_t offset, size_t size) const {
  Column part = *this;
  part.size_ = size;
  if (cells_) {
    const size_t width = is_flat() ? type_.width() : sizeof(uint32_t);
    part.cells_ = cells_.slice(offset * width, size * width);
  }
  if (validity_) part.validity_ = validity_.slice(offset, size);
  if (is_flat() && type_.id() == TypeId::Struct && size != size_) {
    std::vector<Column> fields;
    for (const Column& field : children()) fields.push_back(field.slice(offset, size));
    part.children_ = std::make_shared<const std::vector<Column>>(std::move(fields));
  }
  return part;
}

Column Column::flattened() const {
  if (is_flat()) return *this;
  const Buffer rows =
      encoding_ == Encoding::Dictionary ? cells_ : Buffer::filled(size_ * sizeof(uint32_t), 0);
  return take(*dictionary_, {rows.data<uint32_t>(), size_});
}

Batch Batch::slice(size_t offset, size_t size) const {
  Batch part{.rows = size};
  part.columns.reserve(columns.size());
  for (const Column& column : columns) part.columns.push_back(column.slice(offset, size));
  return part;
}

Batch Batch::select(std::span<const size_t> positions) const {
  Batch selected{.rows = rows};
  selected.columns.reserve(positions.size());
  for (const size_t position : positions) selected.columns.push_back(columns[position]);
  return selected;
}

}  // namespace riffle
