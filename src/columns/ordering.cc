#include "columns/ordering.h"

#include <algorithm>

namespace riffle {
namespace {

int compare_nulls(bool a_is_null, bool b_is_null, Direction direction) {
  const int order = compare_cells(a_is_null, b_is_null);
  return direction.nulls_first ? -order : order;
}

int directed(int order, Direction direction) { return direction.descending ? -order : order; }

/// Element by element, with NULL above everything, as compare() of two Values does.
int compare_nested(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  if (!a.type().is_list()) {
    for (size_t i = 0; i < a.children().size(); ++i) {
      if (const int order = compare(a.children()[i], a_row, b.children()[i], b_row, {})) {
        return order;
      }
    }
    return 0;
  }
  const ListRef x = a.cells<ListRef>()[a_row];
  const ListRef y = b.cells<ListRef>()[b_row];
  for (size_t i = 0; i < std::min(x.size, y.size); ++i) {
    const int order = compare(a.children()[0], x.offset + i, b.children()[0], y.offset + i, {});
    if (order != 0) return order;
  }
  return compare_cells(x.size, y.size);
}

int compare(const Column& column, size_t row, const Value& value, Direction direction) {
  if (column.is_null(row) || value.is_null()) {
    return compare_nulls(column.is_null(row), value.is_null(), direction);
  }
  if (column.type().is_nested()) return compare(column.value(row), value, direction);
  const int order = visit_cell(column.type(), [&]<class T>() {
    return compare_cells(column.base().cells<T>()[column.base_row(row)], value.cell<T>());
  });
  return directed(order, direction);
}

}  // namespace

Key key_of(const Batch& batch, size_t row, const Ordering& ordering) {
  Key key;
  key.reserve(ordering.size());
  for (const SortKey& part : ordering) key.push_back(batch.columns[part.column].value(row));
  return key;
}

int compare(const Value& a, const Value& b, Direction direction) {
  if (a.is_null() || b.is_null()) return compare_nulls(a.is_null(), b.is_null(), direction);
  return directed(compare(a, b), direction);
}

int compare(const Column& a, size_t a_row, const Column& b, size_t b_row, Direction direction) {
  if (a.is_null(a_row) || b.is_null(b_row)) {
    return compare_nulls(a.is_null(a_row), b.is_null(b_row), direction);
  }
  const size_t i = a.base_row(a_row);
  const size_t j = b.base_row(b_row);
  if (a.type().is_nested()) return directed(compare_nested(a.base(), i, b.base(), j), direction);
  const int order = visit_cell(a.type(), [&]<class T>() {
    return compare_cells(a.base().cells<T>()[i], b.base().cells<T>()[j]);
  });
  return directed(order, direction);
}

int compare(const Batch& a, size_t a_row, const Batch& b, size_t b_row,
            std::span<const SortKey> keys) {
  for (const SortKey& key : keys) {
    const int order =
        compare(a.columns[key.column], a_row, b.columns[key.column], b_row, key.direction);
    if (order != 0) return order;
  }
  return 0;
}

int compare(const Batch& batch, size_t row, const Key& key, const Ordering& ordering) {
  for (size_t i = 0; i < key.size(); ++i) {
    const int order =
        compare(batch.columns[ordering[i].column], row, key[i], ordering[i].direction);
    if (order != 0) return order;
  }
  return 0;
}

int compare(const Key& a, const Key& b, const Ordering& ordering) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (const int order = compare(a[i], b[i], ordering[i].direction)) return order;
  }
  return 0;
}

bool starts_before(const Key& a, const Key& b, const Ordering& ordering) {
  const int order = compare(a, b, ordering);
  return order != 0 ? order < 0 : a.size() < b.size();
}

}  // namespace riffle
