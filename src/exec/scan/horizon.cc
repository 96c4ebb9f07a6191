#include "exec/scan/horizon.h"

#include <utility>

#include "columns/row_sort.h"

namespace riffle {

std::optional<Value> Horizon::within(const ScanUnit& unit, const std::optional<Value>& after,
                                     GroupReaders& readers, size_t lane) {
  const SortKey& leading = state_.spec().ordering[0];
  const bool has_one_key = unit.pass == KeyPass::NaN || unit.pass == KeyPass::Null;
  if (unit.rows() <= growth * first_step_rows || has_one_key || unit.best.empty()) return {};
  std::unique_lock lock(mutex_);
  if (value_ && compare(after.value_or(unit.best[0]), *value_, leading.direction) < 0)
    return value_;
  const size_t rows = step_rows_;
  if (unit.rows() <= growth * rows) return std::nullopt;
  step_rows_ *= growth;
  lock.unlock();
  std::optional<Value> value = look_ahead(unit, after, rows, readers, lane);
  lock.lock();
  value_ = value;
  return value;
}

std::optional<Value> Horizon::look_ahead(const ScanUnit& unit, const std::optional<Value>& after,
                                         size_t rows, GroupReaders& readers, size_t lane) {
  const SortKey& leading = state_.spec().ordering[0];
  const RowRange range = leading.direction.descending ? unit.ranges.back() : unit.ranges.front();
  state_.profile().work_total += range.size();
  const Batch keys = state_.scanner(lane).read(unit, range, readers, {.band = {.after = after}},
                                               {&leading.column, 1});
  if (keys.rows <= 2 * rows) return std::nullopt;
  const RowList best = sorted_rows(keys, {{.column = 0, .direction = leading.direction}}, rows);
  return keys.columns[0].value(best[rows - 1]);
}

}  // namespace riffle
