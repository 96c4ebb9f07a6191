#include "columns/growing.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "columns/gather.h"
#include "columns/kernels.h"

namespace riffle {

void reserve(Buffer& buffer, size_t used, size_t bytes) {
  Buffer larger = Buffer::allocate(std::max(bytes, 2 * buffer.size()));
  std::copy_n(buffer.data(), used, larger.data());
  buffer = std::move(larger);
}

GrowingColumn::GrowingColumn(Type type) : type_(std::move(type)) {
  for (const Field& field : type_.fields()) children_.emplace_back(field.type);
  cells_.extend(0);
}

void GrowingColumn::append(const Column& column, Rows rows) {
  if (rows.empty()) return;
  if (size_ + rows.size() > std::numeric_limits<uint32_t>::max()) {
    throw resource_error("an aggregate cannot keep more than 4 billion values at once");
  }
  if (!column.is_flat()) {
    const RowList positions(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) positions[i] = column.base_row(rows[i]);
    append(column.base(), positions);
    return;
  }
  append_validity(column, rows);
  if (type_.id() == TypeId::Struct) {
    for (size_t i = 0; i < children_.size(); ++i) children_[i].append(column.children()[i], rows);
  } else {
    const size_t width = type_.width();
    uint8_t* cells = cells_.extend(rows.size() * width);
    gather_cells(column.cells<uint8_t>(), width, rows.data(), rows.size(), cells);
    for (size_t i = 0; column.validity() != nullptr && i < rows.size(); ++i) {
      if (validity_[size_ + i] == 0) std::memset(cells + i * width, 0, width);
    }
    if (type_.is_string()) own_strings({reinterpret_cast<StringRef*>(cells), rows.size()});
    if (type_.is_list()) {
      own_elements(column.children()[0], {reinterpret_cast<ListRef*>(cells), rows.size()});
    }
  }
  size_ += rows.size();
}

void GrowingColumn::append_validity(const Column& flat, Rows rows) {
  if (flat.validity() == nullptr && validity() == nullptr) return;
  const size_t missing = size_ + rows.size() - validity_.size();
  std::memset(validity_.extend(missing), 1, missing);
  if (flat.validity() != nullptr) {
    gather_cells(flat.validity(), 1, rows.data(), rows.size(), &validity_[size_]);
  }
}

void GrowingColumn::own_strings(std::span<StringRef> strings) {
  constexpr size_t lead = 8;
  for (size_t i = 0; i < strings.size(); ++i) {
    if (strings[i].is_inline()) continue;
    __builtin_prefetch(strings[std::min(i + lead, strings.size() - 1)].data());
    string_bytes_ += strings[i].size();
    strings[i] = arena_.copy(strings[i].view());
  }
}

void GrowingColumn::own_elements(const Column& elements, std::span<ListRef> lists) {
  size_t total = 0;
  for (const ListRef& list : lists) total += list.size;
  const RowList rows(total);
  uint32_t* next = rows.data();
  for (ListRef& list : lists) {
    std::iota(next, next + list.size, list.offset);
    list.offset = static_cast<uint32_t>(children_[0].size() + (next - rows.data()));
    next += list.size;
  }
  children_[0].append(elements, rows);
}

size_t GrowingColumn::held_bytes() const {
  size_t bytes = cells_.held_bytes() + validity_.held_bytes() + string_bytes_;
  for (const GrowingColumn& child : children_) bytes += child.held_bytes();
  return bytes;
}

Column GrowingColumn::view() const {
  Buffer cells = cells_.buffer().slice(0, cells_.size());
  Buffer validity = validity_.buffer().slice(0, validity_.size());
  if (!type_.is_nested()) {
    return Column::flat(type_, size_, std::move(cells), std::move(validity), arena_.heap());
  }
  std::vector<Column> children;
  children.reserve(children_.size());
  for (const GrowingColumn& child : children_) children.push_back(child.view());
  return Column::nested(type_, size_, type_.is_list() ? cells : Buffer(), std::move(validity),
                        std::move(children));
}

}  // namespace riffle
