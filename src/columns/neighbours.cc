#include "columns/neighbours.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "columns/kernels.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "columns/neighbours.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace riffle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Sets each step that is 0 to 1 where a[i] < b[i], and to 2 where a[i] > b[i]. Overruns all three.
template <class T>
void compare_integers(const T* a, const T* b, size_t count, uint8_t* steps) {
  const hn::ScalableTag<T> cell;
  const hn::RebindToUnsigned<decltype(cell)> wide;
  const hn::Rebind<uint8_t, decltype(cell)> byte;
  for (size_t i = 0; i < count; i += hn::Lanes(cell)) {
    const auto x = hn::LoadU(cell, a + i);
    const auto y = hn::LoadU(cell, b + i);
    const auto found = hn::IfThenElse(hn::Lt(x, y), hn::Set(cell, 1),
                                      hn::IfThenElseZero(hn::Lt(y, x), hn::Set(cell, 2)));
    const auto known = hn::LoadU(byte, steps + i);
    const auto narrow = hn::TruncateTo(byte, hn::BitCast(wide, found));
    hn::StoreU(hn::IfThenElse(hn::Eq(known, hn::Zero(byte)), narrow, known), byte, steps + i);
  }
}

}  // namespace riffle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace riffle {
namespace {

constexpr uint8_t rises = 1;
constexpr uint8_t falls = 2;

/// `order` compares the row above with this one.
uint8_t step_of(int order) { return (order < 0 ? rises : 0) | (order > 0 ? falls : 0); }

/// Each of `a` should come before the cell of `b` at its index.
template <class T>
void add_steps(const T* a, const T* b, size_t count, uint8_t* steps) {
  if constexpr (std::is_integral_v<T> && sizeof(T) > 1 && sizeof(T) <= sizeof(uint64_t)) {
    HWY_EXPORT_T(table, compare_integers<T>);
    HWY_DYNAMIC_DISPATCH_T(table)(a, b, count, steps);
  } else {
    for (size_t i = 0; i < count; ++i) {
      if (steps[i] == 0 && !(a[i] == b[i])) steps[i] = step_of(compare_cells(a[i], b[i]));
    }
  }
}

template <class T>
void add_nullable_steps(const Column& flat, Direction direction, uint8_t* steps) {
  const T* cells = flat.cells<T>();
  const uint8_t* valid = flat.validity();
  for (size_t row = 1, rows = flat.size(); row < rows; ++row) {
    if (steps[row] != 0) continue;
    if (valid[row - 1] != 0 && valid[row] != 0) {
      const int order = compare_cells(cells[row - 1], cells[row]);
      steps[row] = step_of(direction.descending ? -order : order);
    } else {
      const int order = valid[row] - valid[row - 1];
      steps[row] = step_of(direction.nulls_first ? -order : order);
    }
  }
}

}  // namespace

Neighbours::Neighbours(size_t rows) : rows_(rows), steps_(Buffer::filled(rows, 0)) {
  steps_.data()[0] = rises;
}

Neighbours::Neighbours(const Batch& batch, std::span<const SortKey> keys) : Neighbours(batch.rows) {
  for (const SortKey& key : keys) add(batch.columns[key.column], key.direction);
}

void Neighbours::add(const Column& key, Direction direction) {
  uint8_t* steps = steps_.data();
  if (key.encoding() == Encoding::Constant || std::memchr(steps, 0, rows_) == nullptr) return;
  if (key.type().is_nested()) {
    for (size_t row = 1; row < rows_; ++row) {
      if (steps[row] == 0) steps[row] = step_of(compare(key, row - 1, key, row, direction));
    }
    return;
  }
  const Column flat = key.flattened();
  visit_cell(flat.type(), [&]<class T>() {
    const T* cells = flat.cells<T>();
    if (flat.validity() != nullptr) {
      add_nullable_steps<T>(flat, direction, steps);
    } else if (direction.descending) {
      add_steps(cells + 1, cells, rows_ - 1, steps + 1);
    } else {
      add_steps(cells, cells + 1, rows_ - 1, steps + 1);
    }
  });
}

void Neighbours::forgive() { std::replace(steps_.data(), steps_.data() + rows_, falls, rises); }

bool Neighbours::is_ordered() const { return std::memchr(steps_.data(), falls, rows_) == nullptr; }

RowList Neighbours::starts() const {
  RowList starts(rows_);
  starts.truncate(nonzero_positions(steps_.data(), rows_, starts.data()));
  return starts;
}

Column Neighbours::run_numbers() const {
  const Buffer numbers = Buffer::of<uint32_t>(rows_);
  auto* out = numbers.data<uint32_t>();
  const uint8_t* steps = steps_.data();
  uint32_t runs = 0;
  for (size_t row = 0, rows = rows_; row < rows; ++row) {
    runs += steps[row] != 0 ? 1 : 0;
    out[row] = runs - 1;
  }
  return Column::flat(TypeId::UInt32, rows_, numbers);
}

size_t count_before(const Batch& batch, const Key& key, const Ordering& ordering, Ties ties) {
  const int limit = ties == Ties::Included ? 1 : 0;
  const auto is_before = [&](size_t row) { return compare(batch, row, key, ordering) < limit; };
  if (batch.rows == 0 || !is_before(0)) return 0;
  const auto rest = std::views::iota(size_t{1}, batch.rows);
  return 1 + static_cast<size_t>(std::ranges::partition_point(rest, is_before) - rest.begin());
}

}  // namespace riffle
#endif
