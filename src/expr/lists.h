#pragma once

#include <string_view>

#include "columns/builder.h"
#include "columns/gather.h"
#include "expr/kernel.h"

namespace riffle {

/// Throws if one batch of lists cannot hold `count` elements.
uint32_t checked_element_count(size_t count);

/// The same lists or maps as a flat column whose child holds their elements in order and nothing
/// else. A NULL has none.
Column packed_lists(const Column& lists);

/// For each element of packed lists, the row that it is in.
RowList owners_of(const Column& lists);

/// Makes a column of lists of strings, row after row.
class StringListBuilder {
 public:
  explicit StringListBuilder(size_t rows) : lists_(Buffer::of<ListRef>(rows)) {}

  void add(std::string_view element);
  void add_null();
  void end_list();
  Column finish(Buffer validity) const;

 private:
  Buffer lists_;
  Buffer elements_ = Buffer::of<StringRef>(16);
  StringArena arena_;
  std::vector<uint32_t> nulls_;
  size_t rows_ = 0;
  uint32_t list_start_ = 0;
  uint32_t count_ = 0;
};

/// A list of strings for each row, made from its two string arguments unless one is NULL.
Column string_lists(
    const Operands& operands,
    const std::function<void(std::string_view, std::string_view, StringListBuilder&)>& fill);

/// The values of one field of structs, which are NULL where the struct is.
Column field_of(const Column& structs, size_t field);

}  // namespace riffle
