#include "exec/scan/scan_state.h"

#include <algorithm>

namespace riffle {

ScanState::ScanState(const PlanNode& node, const RuntimeFilters& runtime, QueryContext& context,
                     OperatorProfile& profile)
    : spec_(node, runtime, context.lane_bytes(32, size_t{4} << 20)),
      context_(context),
      profile_(profile),
      scanners_(context.lanes()) {}

RowScanner& ScanState::scanner(size_t lane) {
  std::optional<RowScanner>& scanner = scanners_[lane];
  return scanner ? *scanner : scanner.emplace(spec_, context_.counters, profile_);
}

uint64_t ScanState::rows_per_share() const {
  constexpr uint64_t fewest = 1 << 16;
  constexpr uint64_t most = 1 << 20;
  return std::clamp(spec_.table.rows() / (4 * context_.lanes()), fewest, most);
}

std::vector<ScanUnit> ScanState::groups(const UnitPlanner& planner) {
  std::vector<ScanUnit> units = planner.groups();
  for (const ScanUnit& unit : units) profile_.work_total += unit.rows();
  return units;
}

std::vector<ScanUnit> ScanState::pages(const UnitPlanner& planner, const ScanUnit& whole,
                                       RowRange rows) {
  std::vector<ScanUnit> units = planner.pages(whole, rows);
  for (const ScanUnit& unit : units) profile_.work_total += unit.rows();
  profile_.work_total -= rows.size();
  return units;
}

}  // namespace riffle
