#include "columns/builder.h"

#include <algorithm>
#include <utility>

namespace riffle {
namespace {

Buffer validity_of(std::span<const Value> values) {
  if (std::ranges::none_of(values, &Value::is_null)) return {};
  Buffer validity = Buffer::allocate(values.size());
  for (size_t i = 0; i < values.size(); ++i) validity.data()[i] = values[i].is_null() ? 0 : 1;
  return validity;
}

Column list_column_of(const Type& type, std::span<const Value> values) {
  const Buffer cells = Buffer::of<ListRef>(values.size());
  std::vector<Value> elements;
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t offset = elements.size();
    if (!values[i].is_null()) {
      elements.insert(elements.end(), values[i].parts().begin(), values[i].parts().end());
    }
    cells.data<ListRef>()[i] = {.offset = static_cast<uint32_t>(offset),
                                .size = static_cast<uint32_t>(elements.size() - offset)};
  }
  return Column::nested(type, values.size(), cells, validity_of(values),
                        {column_of(type.element(), elements)});
}

Column struct_column_of(const Type& type, std::span<const Value> values) {
  std::vector<Column> fields;
  for (const Field& field : type.fields()) {
    std::vector<Value> parts;
    for (const Value& value : values) {
      parts.push_back(value.is_null() ? Value(field.type) : value.parts()[fields.size()]);
    }
    fields.push_back(column_of(field.type, parts));
  }
  return Column::nested(type, values.size(), {}, validity_of(values), std::move(fields));
}

}  // namespace

void StringArena::grow(size_t bytes) {
  constexpr size_t smallest_block = 256;
  constexpr size_t largest_block = size_t{256} << 10;
  const size_t doubled = buffers_.empty() ? smallest_block : 2 * buffers_.back().size();
  buffers_.push_back(Buffer::allocate(std::max(bytes, std::min(doubled, largest_block))));
  next_ = buffers_.back().data<char>();
  end_ = next_ + buffers_.back().size();
}

StringHeap StringArena::heap() const {
  return buffers_.empty() ? nullptr : std::make_shared<const std::vector<Buffer>>(buffers_);
}

StringHeap merge_heaps(std::span<const StringHeap> heaps) {
  std::vector<Buffer> buffers;
  StringHeap last;
  bool differ = false;
  for (const StringHeap& heap : heaps) {
    if (!heap || heap == last) continue;
    differ = last != nullptr;
    last = heap;
    buffers.insert(buffers.end(), heap->begin(), heap->end());
  }
  if (!differ) return last;
  std::ranges::sort(buffers, {}, &Buffer::allocation);
  buffers.erase(std::ranges::unique(buffers, {}, &Buffer::allocation).begin(), buffers.end());
  return std::make_shared<const std::vector<Buffer>>(std::move(buffers));
}

Column column_of(const Type& type, std::span<const Value> values) {
  if (type.is_list()) return list_column_of(type, values);
  if (type.is_nested()) return struct_column_of(type, values);
  const Buffer cells = Buffer::filled(values.size() * type.width(), 0);
  StringArena arena;
  visit_cell(type, [&]<class T>() {
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i].is_null()) continue;
      if constexpr (std::is_same_v<T, StringRef>) {
        cells.data<T>()[i] = arena.copy(values[i].as_string());
      } else {
        cells.data<T>()[i] = values[i].cell<T>();
      }
    }
  });
  return Column::flat(type, values.size(), cells, validity_of(values), arena.heap());
}

}  // namespace riffle
