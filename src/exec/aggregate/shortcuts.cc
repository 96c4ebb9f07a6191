#include "exec/aggregate/shortcuts.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "columns/kernels.h"

namespace riffle {
namespace {

/// Enough rows to show that a shortcut is hopeless, before a pass over all of them.
constexpr size_t sample_rows = 256;

/// Calls `body` with the type of cells that are integers of up to 64 bits, and for no others.
template <class Body>
void visit_small_integer(const Type& type, const Body& body) {
  if (type.is_nested()) return;
  visit_cell(type, [&]<class T>() {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(uint64_t)) {
      body.template operator()<T>();
    }
  });
}

template <class T>
std::pair<Int128, Int128> extremes_of(const T* cells, const uint8_t* valid, size_t rows) {
  T least = std::numeric_limits<T>::max();
  T most = std::numeric_limits<T>::min();
  for (size_t row = 0; row < rows; ++row) {
    if (valid != nullptr && valid[row] == 0) continue;
    least = std::min(least, cells[row]);
    most = std::max(most, cells[row]);
  }
  return {least, std::max(least, most)};
}

template <class T>
void mark_changes(const T* __restrict cells, size_t rows, uint8_t* __restrict changes) {
  for (size_t row = 1; row < rows; ++row) {
    changes[row] |= std::memcmp(&cells[row], &cells[row - 1], sizeof(T)) != 0 ? 1 : 0;
  }
}

/// 1 for each of the first `rows` rows that is not, bit for bit, the row before it.
Buffer changes_in(const Batch& keys, size_t rows) {
  Buffer changes = Buffer::filled(rows, 0);
  changes.data()[0] = 1;
  for (const Column& key : keys.columns) {
    if (key.encoding() == Encoding::Constant) continue;
    if (!key.is_flat()) {
      mark_changes(key.codes(), rows, changes.data());
    } else if (key.type().is_nested()) {
      return Buffer::filled(rows, 1);
    } else {
      if (key.validity() != nullptr) mark_changes(key.validity(), rows, changes.data());
      visit_width(key.type().width(),
                  [&]<class T>() { mark_changes(key.cells<T>(), rows, changes.data()); });
    }
  }
  return changes;
}

}  // namespace

bool DirectIndex::Axis::covers(const Axis& other) const {
  return dictionary == other.dictionary && least <= other.least &&
         least + size >= other.least + other.size;
}

std::optional<DirectIndex::Axis> DirectIndex::axis_of(const Column& key) const {
  if (!key.is_flat()) return Axis{.dictionary = key.dictionary(), .size = key.base().size()};
  std::optional<Axis> axis;
  visit_small_integer(key.type(), [&]<class T>() {
    for (const size_t rows : {std::min(key.size(), sample_rows), key.size()}) {
      const auto [least, most] = extremes_of(key.cells<T>(), key.validity(), rows);
      axis.reset();
      if (most - least >= static_cast<Int128>(most_cells_)) return;
      axis = {.least = least, .size = static_cast<size_t>(most - least) + 2};
    }
  });
  return axis;
}

bool DirectIndex::adapt_to(const std::vector<Axis>& needed) {
  if (std::ranges::equal(axes_, needed, &Axis::covers)) return true;
  constexpr size_t cells_for_a_row = 8;
  const size_t most = std::min(most_cells_, credit_ * cells_for_a_row);
  const auto adopt = [&](const std::vector<Axis>& axes) {
    size_t cells = 1;
    for (const Axis& axis : axes) cells = std::min(cells * axis.size, most + 1);
    if (cells > most) return false;
    cells_ = Buffer::filled(cells * sizeof(uint32_t), 0);
    axes_ = axes;
    credit_ = 0;
    return true;
  };
  // A range that only ever grows soon covers every batch.
  std::vector<Axis> wider = needed;
  for (size_t i = 0; i < axes_.size(); ++i) {
    const Axis& old = axes_[i];
    Axis& axis = wider[i];
    if (old.dictionary || axis.dictionary) continue;
    const Int128 end = std::max(old.least + old.size, axis.least + axis.size);
    axis.least = std::min(old.least, axis.least);
    axis.size = static_cast<size_t>(std::min<Int128>(end - axis.least, most + 1));
  }
  return adopt(wider) || adopt(needed);
}

RowList DirectIndex::positions(const Batch& keys) const {
  const size_t rows = keys.rows;
  RowList positions(rows);
  uint32_t* __restrict out = positions.data();
  std::fill_n(out, rows, 0);
  for (size_t i = 0; i < axes_.size(); ++i) {
    const Column& key = keys.columns[i];
    const auto size = static_cast<uint32_t>(axes_[i].size);
    if (key.encoding() == Encoding::Constant) continue;
    if (!key.is_flat()) {
      const uint32_t* codes = key.codes();
      for (size_t row = 0; row < rows; ++row) out[row] = out[row] * size + codes[row];
      continue;
    }
    visit_small_integer(key.type(), [&]<class T>() {
      const T* cells = key.cells<T>();
      const uint8_t* valid = key.validity();
      const auto least = static_cast<uint32_t>(axes_[i].least);
      for (size_t row = 0; row < rows; ++row) {
        const uint32_t offset = static_cast<uint32_t>(cells[row]) - least;
        out[row] = out[row] * size + (valid == nullptr || valid[row] != 0 ? offset : size - 1);
      }
    });
  }
  return positions;
}

std::optional<RowList> DirectIndex::find(const Batch& keys, const GroupLookup& lookup) {
  credit_ += keys.rows;
  std::vector<Axis> needed;
  for (const Column& key : keys.columns) {
    std::optional<Axis> axis = axis_of(key);
    if (!axis) return std::nullopt;
    needed.push_back(std::move(*axis));
  }
  if (!adapt_to(needed)) return std::nullopt;

  const size_t rows = keys.rows;
  const RowList at = positions(keys);
  auto* cells = cells_.data<uint32_t>();
  RowList groups(rows);
  const auto read_cells = [&] {
    gather_cells(cells, sizeof(uint32_t), at.data(), rows, groups.data());
    for (uint32_t& group : groups) --group;
  };
  read_cells();
  if (largest(groups.data(), rows) != std::numeric_limits<uint32_t>::max()) return groups;

  RowList unknown(rows);
  size_t count = 0;
  for (uint32_t row = 0; row < rows; ++row) {
    uint32_t& cell = cells[at[row]];
    const uint32_t is_unknown = cell == 0 ? 1 : 0;
    unknown[count] = row;
    count += is_unknown;
    cell |= is_unknown;
  }
  unknown.truncate(count);
  const RowList found = lookup(take(keys, unknown));
  for (size_t i = 0; i < count; ++i) cells[at[unknown[i]]] = found[i] + 1;
  read_cells();
  return groups;
}

RowList find_groups(const Batch& keys, DirectIndex& index, const GroupLookup& lookup) {
  if (std::optional<RowList> groups = index.find(keys, lookup)) return std::move(*groups);
  Buffer changes;
  RowList starts;
  for (const size_t rows : {std::min(keys.rows, sample_rows), keys.rows}) {
    changes = changes_in(keys, rows);
    starts = RowList(rows);
    starts.truncate(nonzero_positions(changes.data(), rows, starts.data()));
    if (starts.size() > rows / 4 * 3) return lookup(keys);
  }
  const RowList found = lookup(take(keys, starts));
  RowList groups(keys.rows);
  const uint8_t* is_start = changes.data();
  for (size_t row = 0, runs = 0; row < groups.size(); ++row) {
    runs += is_start[row];
    groups[row] = found[runs - 1];
  }
  return groups;
}

}  // namespace riffle
