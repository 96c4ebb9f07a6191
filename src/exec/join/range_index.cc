#include <algorithm>
#include <utility>

#include "columns/row_sort.h"
#include "exec/join/row_index.h"

namespace riffle {
namespace {

/// Whether an inequality holds for large right values, and so says where a range begins.
bool bounds_begin(const JoinSpec::Inequality& inequality) {
  return holds(inequality.comparison, 1);
}

/// An ascending column: the largest value up to each row, or else the smallest from each row on.
Column envelope_of(const Column& flat, bool of_largest) {
  const size_t size = flat.size();
  const RowList rows(size);
  visit_cell(flat.type(), [&]<class T>() {
    const T* cells = flat.cells<T>();
    size_t best = of_largest ? 0 : size - 1;
    for (size_t step = 0; step < size; ++step) {
      const size_t row = of_largest ? step : size - 1 - step;
      if ((compare_cells(cells[row], cells[best]) > 0) == of_largest) best = row;
      rows[row] = static_cast<uint32_t>(best);
    }
  });
  return take(flat, rows);
}

/// The right rows are sorted on one column, and binary searches give each left row its range.
///
/// An inequality on another column searches that column's envelope. So in `x BETWEEN low AND high`,
/// sorted on `low`, the range begins at the first row by which some `high` has reached x.
class RangeIndex : public RowIndex {
 public:
  RangeIndex(const JoinSpec::Search& search, const Batch& right, const RowList& rows)
      : inequalities_(search.inequalities) {
    const Batch sorted{.columns = {take(right.columns[inequalities_[0].right], rows)},
                       .rows = rows.size()};
    order_ = take(rows, sorted_rows(sorted, {SortKey()}, rows.size()));
    for (const JoinSpec::Inequality& inequality : inequalities_) {
      envelopes_.push_back(envelope_of(take(right.columns[inequality.right], order_).flattened(),
                                       bounds_begin(inequality)));
    }
  }

  Candidates find(const Batch& left) const override {
    Candidates found{.left = RowList(left.rows),
                     .begins = RowList(left.rows),
                     .ends = RowList(left.rows),
                     .order = order_.data()};
    std::ranges::fill(found.begins, 0);
    std::ranges::fill(found.ends, order_.size());
    for (size_t i = 0; i < inequalities_.size(); ++i) {
      narrow(found, inequalities_[i], left.columns[inequalities_[i].left].flattened(),
             envelopes_[i]);
    }
    size_t count = 0;
    for (uint32_t row = 0; row < left.rows; ++row) {
      found.left[count] = row;
      found.begins[count] = found.begins[row];
      found.ends[count] = found.ends[row];
      count += found.begins[count] < found.ends[count] ? 1 : 0;
    }
    for (RowList* list : {&found.left, &found.begins, &found.ends}) list->truncate(count);
    return found;
  }

 private:
  static void narrow(Candidates& found, const JoinSpec::Inequality& inequality, const Column& flat,
                     const Column& envelope) {
    const bool is_begin = bounds_begin(inequality);
    // Whether equal values lie before the point that is sought.
    const int least_after = holds(inequality.comparison, 0) == is_begin ? 0 : 1;
    const RowList& points = is_begin ? found.begins : found.ends;
    visit_cell(flat.type(), [&]<class T>() {
      const T* sorted = envelope.cells<T>();
      for (size_t row = 0; row < flat.size(); ++row) {
        if (flat.is_null(row)) found.ends[row] = found.begins[row];
        const T& sought = flat.cells<T>()[row];
        const T* point = std::partition_point(
            sorted + found.begins[row], sorted + found.ends[row],
            [&](const T& cell) { return compare_cells(cell, sought) < least_after; });
        points[row] = static_cast<uint32_t>(point - sorted);
      }
    });
  }

  const std::vector<JoinSpec::Inequality>& inequalities_;
  RowList order_;
  std::vector<Column> envelopes_;
};

}  // namespace

std::unique_ptr<RowIndex> make_range_index(const JoinSpec::Search& search, const Batch& right,
                                           const RowList& rows) {
  return std::make_unique<RangeIndex>(search, right, rows);
}

}  // namespace riffle
