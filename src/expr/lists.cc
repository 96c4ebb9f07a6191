#include "expr/lists.h"

#include <limits>

#include "base/error.h"

namespace riffle {

uint32_t checked_element_count(size_t count) {
  if (count > std::numeric_limits<uint32_t>::max()) {
    throw resource_error("a batch of lists would have over 4 billion elements; make them shorter");
  }
  return static_cast<uint32_t>(count);
}

Column packed_lists(const Column& lists) {
  const Column flat = lists.flattened();
  const auto* given = flat.cells<ListRef>();
  const Buffer cells = Buffer::of<ListRef>(flat.size());
  auto* packed = cells.data<ListRef>();
  size_t count = 0;
  for (size_t row = 0; row < flat.size(); ++row) {
    packed[row] = {static_cast<uint32_t>(count), flat.is_null(row) ? 0 : given[row].size};
    count += packed[row].size;
  }
  const RowList elements(checked_element_count(count));
  for (size_t row = 0; row < flat.size(); ++row) {
    for (uint32_t i = 0; i < packed[row].size; ++i) {
      elements[packed[row].offset + i] = given[row].offset + i;
    }
  }
  return Column::nested(flat.type(), flat.size(), cells, flat.validity_buffer(),
                        {take(flat.children()[0], elements)});
}

RowList owners_of(const Column& lists) {
  RowList owners(lists.children()[0].size());
  for (uint32_t row = 0; row < lists.size(); ++row) {
    const ListRef list = lists.cells<ListRef>()[row];
    std::fill_n(owners.data() + list.offset, list.size, row);
  }
  return owners;
}

void StringListBuilder::add(std::string_view element) {
  if (count_ == elements_.span<StringRef>().size()) {
    const Buffer larger = Buffer::of<StringRef>(checked_element_count(size_t{count_} * 2));
    std::memcpy(larger.data(), elements_.data(), elements_.size());
    elements_ = larger;
  }
  elements_.data<StringRef>()[count_++] = arena_.copy(element);
}

void StringListBuilder::add_null() {
  nulls_.push_back(count_);
  add("");
}

void StringListBuilder::end_list() {
  lists_.data<ListRef>()[rows_++] = {list_start_, count_ - list_start_};
  list_start_ = count_;
}

Column StringListBuilder::finish(Buffer validity) const {
  const Buffer present = nulls_.empty() ? Buffer() : Buffer::filled(count_, 1);
  for (const uint32_t element : nulls_) present.data()[element] = 0;
  return Column::nested(Type::list(TypeId::Varchar), rows_, lists_, std::move(validity),
                        {Column::flat(TypeId::Varchar, count_, elements_, present, arena_.heap())});
}

Column string_lists(
    const Operands& operands,
    const std::function<void(std::string_view, std::string_view, StringListBuilder&)>& fill) {
  const Column a = operands.args[0].flattened();
  const Column b = operands.args[1].flattened();
  StringListBuilder lists(operands.rows);
  for (size_t row = 0; row < operands.rows; ++row) {
    if (!a.is_null(row) && !b.is_null(row)) {
      fill(a.cells<StringRef>()[row].view(), b.cells<StringRef>()[row].view(), lists);
    }
    lists.end_list();
  }
  return lists.finish(both_valid(a.validity_buffer(), b.validity_buffer(), operands.rows));
}

Column field_of(const Column& structs, size_t field) {
  const Column& base = structs.base();
  const Column values = with_nulls(base.children()[field], base.validity_buffer());
  if (structs.encoding() == Encoding::Constant) return Column::repeated(values, structs.size());
  return structs.is_flat() ? values : take(values, {structs.codes(), structs.size()});
}

}  // namespace riffle
