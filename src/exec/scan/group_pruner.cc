#include "exec/scan/group_pruner.h"

#include <algorithm>
#include <utility>

#include "columns/cut_off.h"
#include "exec/layout.h"
#include "exec/scan/partial_batch.h"
#include "expr/evaluator.h"
#include "plan/predicates.h"

namespace riffle {
namespace {

/// To look a group up takes as long as to read a few rows.
size_t most_groups_for(RowRange rows) {
  return std::clamp<size_t>(rows.size() / 8, 1024, GroupCutOffs::most_groups);
}

Bounds bounds_within(const FileColumn& column, const RowGroup& group, RowRange rows,
                     Counters& counters) {
  Bounds whole = column.bounds(group.index);
  if (rows.size() == group.rows || (whole.min && whole.min == whole.max)) return whole;
  Bounds bounds{.may_be_ordinary = false, .may_be_null = false, .may_be_nan = false};
  const auto pages = column.page_bounds(group.index, counters);
  auto page = std::ranges::partition_point(
      *pages, [&](const PageBounds& other) { return other.rows.end <= rows.begin; });
  for (; page != pages->end() && page->rows.begin < rows.end; ++page) bounds.include(page->bounds);
  return bounds.may_be_ordinary && !bounds.min && !bounds.max ? whole : bounds;
}

/// Every value that `bounds` allow, if there are at most `most` besides NULL.
std::optional<Column> enumerated(const Bounds& bounds, const Type& type, size_t most) {
  if (type.is_nested() || !equal_means_same(type)) return std::nullopt;
  std::vector<Value> values;
  if (bounds.may_be_ordinary) {
    if (!bounds.min || !bounds.max) return std::nullopt;
    if (*bounds.min == *bounds.max) {
      values.push_back(*bounds.min);
    } else {
      if (type.is_string()) return std::nullopt;
      const Int128 least = bounds.min->as_integer();
      const Int128 last = bounds.max->as_integer();
      if (static_cast<UInt128>(last) - static_cast<UInt128>(least) >= most) return std::nullopt;
      for (Int128 n = least; n <= last; ++n) values.push_back(Value::integer(type, n));
    }
  }
  if (bounds.may_be_null) values.emplace_back(type);
  return column_of(type, values);
}

/// A dictionary serves a whole row group, and some of its pages may have few of the entries.
Column entries_within(Column entries, const Bounds& bounds) {
  // NaN lies outside all bounds.
  if (entries.type().is_floating()) return entries;
  const auto keep_up_to = [&](const std::optional<Value>& end, bool descending) {
    if (!end || entries.size() == 0) return;
    const Direction direction{.descending = descending, .nulls_first = bounds.may_be_null};
    entries = take(entries, true_rows(comes_before(entries, *end, direction, true)));
  };
  keep_up_to(bounds.max, false);
  keep_up_to(bounds.min, true);
  return entries;
}

/// Pairs each row of `combinations` with each of `values`, which go into `slot`.
void multiply(Batch& combinations, size_t slot, const Column& values) {
  const RowList old_rows(combinations.rows * values.size());
  const RowList new_rows(old_rows.size());
  for (size_t row = 0; row < old_rows.size(); ++row) {
    old_rows[row] = static_cast<uint32_t>(row / values.size());
    new_rows[row] = static_cast<uint32_t>(row % values.size());
  }
  for (Column& column : combinations.columns) {
    if (column.size() > 0) column = take(column, old_rows);
  }
  combinations.columns[slot] = take(values, new_rows);
  combinations.rows = old_rows.size();
}

}  // namespace

GroupPruner::GroupPruner(const Scan& scan, const ScanSpec& spec,
                         std::shared_ptr<GroupCutOffs> cut_offs, Counters& counters)
    : spec_(spec), cut_offs_(std::move(cut_offs)), counters_(counters) {
  Layout layout;
  for (const StoredColumn& stored : scan.columns) layout.add(stored.column.id);
  for (const ExprPtr& key : std::get<Scan::BestFirst>(scan.order).partition) {
    is_possible_ &= !can_fail(*key);
    for (const ColumnId slot : columns_of(*partition_.emplace_back(layout.resolve(key)))) {
      is_possible_ &= !spec.is_address(slot);
      if (std::ranges::count(slots_, slot) == 0) slots_.push_back(slot);
    }
  }
}

bool GroupPruner::excludes(const ScanUnit& unit, RowRange rows, GroupReaders& readers) {
  if (!is_possible_ || unit.best.empty() || !cut_offs_->is_useful()) return false;
  const size_t most = most_groups_for(rows);
  Batch combinations{.columns = std::vector<Column>(spec_.columns.size()), .rows = 1};
  for (const ColumnId slot : slots_) {
    const std::optional<Column> values = values_of(slot, rows, readers, most);
    if (!values || combinations.rows * values->size() > most) return false;
    if (values->size() == 0) return true;
    multiply(combinations, slot, *values);
  }
  Batch groups{.rows = combinations.rows};
  for (const ExprPtr& key : partition_) {
    groups.columns.push_back(Evaluator(key).evaluate(combinations));
  }
  return cut_offs_->excludes(groups, unit.best);
}

std::optional<Column> GroupPruner::values_of(size_t slot, RowRange rows, GroupReaders& readers,
                                             size_t most) {
  const FileColumn& column = spec_.column(slot, *readers.group);
  const Bounds bounds = bounds_within(column, *readers.group, rows, counters_);
  std::optional<Column> values = enumerated(bounds, column.type(), 1);
  if (!values) {
    // A dictionary lacks the gaps of a range, which would never get a cut-off.
    const std::shared_ptr<const Column> entries = dictionary(slot, rows, readers, most);
    values = entries ? entries_within(*entries, bounds) : enumerated(bounds, column.type(), most);
  }
  if (!values) return std::nullopt;
  return passing_filters(slot, std::move(*values));
}

std::shared_ptr<const Column> GroupPruner::dictionary(size_t slot, RowRange rows,
                                                      GroupReaders& readers, size_t most) {
  // The size of a dictionary shows only once it is read, and the filters might have spared that.
  // Those of one column tend to be alike, so after some large ones few others are tried.
  constexpr size_t patience = 4;
  constexpr size_t retry_interval = 64;
  if (const size_t misses = misses_; misses >= patience && ++misses_ % retry_interval != 0) {
    return nullptr;
  }
  std::shared_ptr<const Column> entries =
      PartialBatch(spec_, readers, rows, counters_).dictionary(slot);
  if (const auto& reader = readers.readers[slot]) reader->pause();
  if (!entries) return nullptr;
  if (entries->size() <= most) {
    misses_ = 0;
    return entries;
  }
  ++misses_;
  return nullptr;
}

Column GroupPruner::passing_filters(size_t slot, Column values) const {
  for (const ScanSpec::Expression& filter : spec_.filters) {
    const bool reads_only_slot = filter.slots.size() == 1 && filter.slots[0] == slot;
    if (!reads_only_slot || filter.can_fail || filter.is_optional || is_volatile(*filter.expr) ||
        values.size() == 0) {
      continue;
    }
    Batch batch{.columns = std::vector<Column>(slot + 1), .rows = values.size()};
    batch.columns[slot] = values;
    values = take(values, true_rows(Evaluator(filter.expr).evaluate(batch)));
  }
  return values;
}

}  // namespace riffle
