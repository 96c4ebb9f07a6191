#include "columns/neighbours.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "columns/kernels.h"

namespace riffle {
namespace {

constexpr uint8_t rises = 1;
constexpr uint8_t falls = 2;

/// `order` compares the row above with this one.
uint8_t step_of(int order) { return (order < 0 ? rises : 0) | (order > 0 ? falls : 0); }

template <class T, bool IsDescending>
void add_steps(const T* __restrict cells, size_t rows, uint8_t* __restrict steps) {
  for (size_t row = 1; row < rows; ++row) {
    const T& a = cells[IsDescending ? row : row - 1];
    const T& b = cells[IsDescending ? row - 1 : row];
    if constexpr (std::is_integral_v<T>) {
      const auto step = static_cast<uint8_t>((a < b ? rises : 0) | (b < a ? falls : 0));
      steps[row] |= steps[row] == 0 ? step : 0;
    } else if (steps[row] == 0 && !(a == b)) {
      steps[row] = step_of(compare_cells(a, b));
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
  if (key.encoding() == Encoding::Constant) return;
  uint8_t* steps = steps_.data();
  if (key.type().is_nested()) {
    for (size_t row = 1; row < rows_; ++row) {
      if (steps[row] == 0) steps[row] = step_of(compare(key, row - 1, key, row, direction));
    }
    return;
  }
  const Column flat = key.flattened();
  visit_cell(flat.type(), [&]<class T>() {
    if (flat.validity() != nullptr) {
      add_nullable_steps<T>(flat, direction, steps);
    } else if (direction.descending) {
      add_steps<T, true>(flat.cells<T>(), rows_, steps);
    } else {
      add_steps<T, false>(flat.cells<T>(), rows_, steps);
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
