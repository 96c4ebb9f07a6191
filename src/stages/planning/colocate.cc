#include "stages/planning/colocate.h"

#include <algorithm>
#include <utility>

#include "plan/descent.h"
#include "stages/planning/scan_shares.h"

namespace riffle {
namespace {

/// `key` in terms of the node's first input, if every row can be moved to another task there.
ExprPtr key_below(const PlanNode& node, const ExprPtr& key) {
  if (node.as<Join>() != nullptr) {
    const auto* right = node.inputs[1]->as<Exchange>();
    if (right == nullptr || !right->is_broadcast) return nullptr;
  } else if (node.as<Filter>() == nullptr && node.as<Project>() == nullptr &&
             node.as<Sort>() == nullptr) {
    return nullptr;
  }
  return Descent(node, 0).below(key);
}

struct Extent {
  Bounds bounds;
  uint64_t rows = 0;
};

/// The key's bounds in each row group that the scan will read.
std::optional<std::vector<Extent>> extents_of(const PlanNode& node, const ExprPtr& key) {
  const auto* scan = node.as<Scan>();
  if (scan == nullptr) {
    const ExprPtr below = key_below(node, key);
    return below ? extents_of(*node.inputs[0], below) : std::nullopt;
  }
  if (key->kind != ExprKind::Column || key->type.is_nested() || scan->ranges) return std::nullopt;
  const auto stored = std::ranges::find(scan->columns, key->column,
                                        [](const StoredColumn& one) { return one.column.id; });
  if (stored->is_address()) return std::nullopt;
  const TableColumn column = scan->table->column(stored->path);
  std::vector<Extent> extents;
  for (const RowGroup& group : groups_to_read(node)) {
    extents.push_back({.bounds = column[group.file]->bounds(group.index), .rows = group.rows});
  }
  return extents;
}

bool is_less(const Value& a, const Value& b) { return compare(a, b) < 0; }

/// How many ranges a group reaches into.
size_t ranges_reached(const Bounds& bounds, const std::vector<Value>& boundaries) {
  if (!bounds.may_be_ordinary) return 1;
  if (!bounds.min || !bounds.max) return boundaries.size() + 1;
  return 1 + static_cast<size_t>(std::ranges::upper_bound(boundaries, *bounds.max, is_less) -
                                 std::ranges::upper_bound(boundaries, *bounds.min, is_less));
}

Plan with_ranges(const Plan& plan, KeyRanges ranges) {
  PlanNode node = *plan;
  if (auto* scan = std::get_if<Scan>(&node.step)) {
    scan->ranges = std::move(ranges);
  } else {
    ranges.key.expr = key_below(node, ranges.key.expr);
    node.inputs[0] = with_ranges(node.inputs[0], std::move(ranges));
  }
  return make_plan(std::move(node));
}

}  // namespace

std::optional<KeyRanges> ranges_for(const Plan& plan, const ExprPtr& key, uint32_t tasks) {
  std::vector<std::pair<Value, uint64_t>> starts;
  uint64_t total = 0;
  const std::vector<Extent> extents = extents_of(*plan, key).value_or(std::vector<Extent>());
  for (const auto& [bounds, rows] : extents) {
    if (!bounds.may_be_ordinary || !bounds.min) continue;
    starts.emplace_back(*bounds.min, rows);
    total += rows;
  }
  std::ranges::stable_sort(starts, is_less, &std::pair<Value, uint64_t>::first);
  KeyRanges ranges{.key = {.expr = key}};
  uint64_t before = 0;
  for (const auto& [start, rows] : starts) {
    const Value& last = ranges.boundaries.empty() ? starts[0].first : ranges.boundaries.back();
    const bool is_due = before + (rows / 2) >= total / tasks * ranges.size();
    if (is_due && ranges.size() < tasks && is_less(last, start)) ranges.boundaries.push_back(start);
    before += rows;
  }
  if (ranges.boundaries.empty()) return std::nullopt;
  // If the key is scattered, all groups start at about its least value, and so would all ranges.
  const auto reaches_last = [&](const Extent& extent) {
    return !extent.bounds.max || !is_less(*extent.bounds.max, ranges.boundaries.back());
  };
  const auto reaching = static_cast<size_t>(std::ranges::count_if(extents, reaches_last));
  return reaching > extents.size() * 4 / 5 ? std::nullopt : std::optional(std::move(ranges));
}

Plan divided_by(const Plan& plan, KeyRanges ranges, double most_passes) {
  const std::optional<std::vector<Extent>> extents = extents_of(*plan, ranges.key.expr);
  if (!extents) return nullptr;
  std::vector<Value> ascending = ranges.boundaries;
  if (ranges.key.direction.descending) std::ranges::reverse(ascending);
  double rows = 0;
  double read = 0;
  for (const Extent& extent : *extents) {
    rows += static_cast<double>(extent.rows);
    read += static_cast<double>(extent.rows * ranges_reached(extent.bounds, ascending));
  }
  return read <= most_passes * rows ? with_ranges(plan, std::move(ranges)) : nullptr;
}

}  // namespace riffle
