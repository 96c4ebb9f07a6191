#include "stages/planning/scan_shares.h"

#include "exec/scan/scan_units.h"

namespace riffle {

std::vector<RowGroup> groups_to_read(const PlanNode& scan) {
  const ScanSpec spec(scan, {}, 1);
  Counters unused;
  std::vector<RowGroup> groups;
  for (const ScanUnit& unit : UnitPlanner(spec, {}, unused).groups()) groups.push_back(*unit.group);
  return groups;
}

std::vector<std::span<const RowGroup>> shares_of(std::span<const RowGroup> groups, uint32_t tasks) {
  uint64_t rows_left = 0;
  for (const RowGroup& group : groups) rows_left += group.rows;
  std::vector<std::span<const RowGroup>> shares;
  shares.reserve(tasks);
  for (uint32_t tasks_left = tasks; tasks_left > 0; --tasks_left) {
    const uint64_t due = rows_left / tasks_left;
    uint64_t rows = 0;
    size_t count = 0;
    const auto takes_more = [&] {
      if (count == 0 || tasks_left == 1) return true;
      return groups.size() - count >= tasks_left && rows + (groups[count].rows / 2) <= due;
    };
    while (count < groups.size() && takes_more()) rows += groups[count++].rows;
    shares.push_back(groups.first(count));
    groups = groups.subspan(count);
    rows_left -= rows;
  }
  return shares;
}

}  // namespace riffle
