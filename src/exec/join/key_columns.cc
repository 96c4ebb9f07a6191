#include "exec/join/key_columns.h"

#include <algorithm>
#include <cstring>

#include "columns/kernels.h"

namespace riffle {
namespace {

bool is_held_as_integer(const Type& type) {
  return !type.is_nested() && !type.is_string() && !type.is_floating() &&
         type.id() != TypeId::Interval;
}

template <class T>
bool is_less(const T& a, const T& b) {
  if constexpr (std::is_integral_v<T>) {
    return a < b;
  } else {
    return compare_cells(a, b) < 0;
  }
}

}  // namespace

Bounds bounds_of_rows(const Column& column) {
  Column flat = column.flattened();
  const size_t only = 0;
  if (const auto rows = complete_rows({.columns = {flat}, .rows = flat.size()}, {&only, 1})) {
    flat = take(flat, *rows);
  }
  Bounds bounds{.may_be_ordinary = flat.size() > 0,
                .may_be_null = flat.size() < column.size(),
                .may_be_nan = false};
  if (flat.size() == 0) return bounds;
  const Buffer ends = Buffer::allocate(2 * flat.type().width());
  visit_cell(flat.type(), [&]<class T>() {
    T min = *flat.cells<T>();
    T max = min;
    for (const T& cell : std::span(flat.cells<T>(), flat.size())) {
      min = is_less(cell, min) ? cell : min;
      max = is_less(max, cell) ? cell : max;
    }
    ends.data<T>()[0] = min;
    ends.data<T>()[1] = max;
  });
  const Column both = Column::flat(flat.type(), 2, ends);
  bounds.may_be_ordinary = !both.value(0).is_nan();
  bounds.may_be_nan = both.value(1).is_nan();
  if (bounds.may_be_ordinary) bounds.min = both.value(0);
  if (!bounds.may_be_nan) bounds.max = both.value(1);
  return bounds;
}

Buffer complete_marks(const Batch& batch, std::span<const size_t> positions) {
  Buffer marks;
  for (const size_t position : positions) {
    const Column& column = batch.columns[position];
    const uint8_t* valid = column.base().validity();
    if (valid == nullptr || std::memchr(valid, 0, column.base().size()) == nullptr) continue;
    if (!marks) marks = Buffer::filled(batch.rows, 1);
    uint8_t* out = marks.data();
    for (size_t row = 0; row < batch.rows; ++row) out[row] &= valid[column.base_row(row)];
  }
  return marks && std::memchr(marks.data(), 0, batch.rows) != nullptr ? marks : Buffer();
}

std::optional<RowList> complete_rows(const Batch& batch, std::span<const size_t> positions) {
  const Buffer marks = complete_marks(batch, positions);
  return marks ? std::optional(rows_marked(marks, 1)) : std::nullopt;
}

RowList rows_marked(const Buffer& marks, uint8_t wanted) {
  const Buffer truths = Buffer::allocate(marks.size());
  compare_to_constant(marks.data(), marks.size(), Comparison::Equal, wanted, truths.data());
  return true_rows(Column::flat(TypeId::Boolean, marks.size(), truths));
}

std::optional<KeyPacker> KeyPacker::fit(const Batch& keys) {
  // Leaves room to add one packed number to another.
  constexpr uint64_t largest_size = uint64_t{1} << 62;
  KeyPacker packer;
  for (const Column& key : keys.columns) {
    if (!is_held_as_integer(key.type())) return std::nullopt;
    const Bounds bounds = bounds_of_rows(key);
    Digit digit{.has_null = bounds.may_be_null, .weight = packer.size_};
    if (bounds.may_be_ordinary) {
      digit.min = bounds.min->as_integer();
      const UInt128 spread =
          static_cast<UInt128>(bounds.max->as_integer()) - static_cast<UInt128>(digit.min);
      if (spread >= largest_size) return std::nullopt;
      digit.values = static_cast<uint64_t>(spread) + 1;
    }
    const UInt128 size = UInt128{packer.size_} * (digit.values + (digit.has_null ? 1 : 0));
    if (size > largest_size) return std::nullopt;
    packer.size_ = static_cast<uint64_t>(size);
    packer.digits_.push_back(digit);
  }
  return packer;
}

template <class T>
void KeyPacker::add_digit(const Digit& digit, const Column& flat, bool is_first,
                          uint64_t* __restrict words) const {
  // A cell below the minimum wraps round to an offset above the range.
  using Offset = std::conditional_t<sizeof(T) == sizeof(UInt128), UInt128, uint64_t>;
  const T* cells = flat.cells<T>();
  const uint8_t* valid = flat.validity();
  const auto offset_of = [cells, min = static_cast<Offset>(digit.min)](size_t row) {
    return static_cast<Offset>(cells[row]) - min;
  };
  const size_t rows = flat.size();
  const uint64_t miss = size_;
  if (is_first && valid == nullptr && digit.values == miss) {
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; ++row) {
      words[row] = static_cast<uint64_t>(std::min<Offset>(offset_of(row), miss));
    }
    return;
  }
  const uint64_t null_part = digit.has_null ? digit.values * digit.weight : miss;
  for (size_t row = 0; row < rows; ++row) {
    const Offset offset = offset_of(row);
    uint64_t part = offset < digit.values ? static_cast<uint64_t>(offset) * digit.weight : miss;
    if (valid != nullptr && valid[row] == 0) part = null_part;
    words[row] = std::min(is_first ? part : words[row] + part, miss);
  }
}

Buffer KeyPacker::pack(const Batch& keys) const {
  if (digits_.empty()) return Buffer::filled(keys.rows * sizeof(uint64_t), 0);
  Buffer words = Buffer::of<uint64_t>(keys.rows);
  for (size_t i = 0; i < digits_.size(); ++i) {
    const Column flat = keys.columns[i].flattened();
    visit_number(flat.type(), [&]<class T>() {
      if constexpr (!std::is_floating_point_v<T>) {
        add_digit<T>(digits_[i], flat, i == 0, words.data<uint64_t>());
      }
    });
  }
  return words;
}

}  // namespace riffle
