#include "plan/key_overlap.h"

#include <algorithm>
#include <utility>

#include "expr/expr_bounds.h"

namespace riffle {
namespace {

/// Rows whose keys lie within some bounds.
struct Extent {
  Bounds bounds;
  uint64_t rows = 0;
};

/// The most rows whose bounds share one value. Extents that only touch follow one another.
uint64_t deepest_overlap(std::span<const Extent> extents) {
  struct Edge {
    const Value* at;
    int64_t change;
  };
  std::vector<Edge> edges;
  uint64_t unbounded = 0;
  uint64_t largest = 0;
  for (const auto& [bounds, rows] : extents) {
    if (!bounds.may_be_ordinary) continue;
    largest = std::max(largest, rows);
    if (bounds.min && bounds.max) {
      edges.push_back({.at = &*bounds.min, .change = static_cast<int64_t>(rows)});
      edges.push_back({.at = &*bounds.max, .change = -static_cast<int64_t>(rows)});
    } else {
      unbounded += rows;
    }
  }
  std::ranges::sort(edges, [](const Edge& a, const Edge& b) {
    const int order = compare(*a.at, *b.at);
    return order != 0 ? order < 0 : a.change < b.change;
  });
  int64_t open = 0;
  int64_t most = 0;
  for (const Edge& edge : edges) most = std::max(most, open += edge.change);
  return std::max(largest, unbounded + static_cast<uint64_t>(most));
}

}  // namespace

uint64_t rows_open_at_once(const Scan& scan, const Expr& key, Counters& counters) {
  const Snapshot& table = *scan.table;
  const std::vector<ColumnId> read = columns_of(key);
  if (read.size() != 1 || !has_bounds(key) || table.groups().empty()) return table.rows();
  const auto is_read = [&](const StoredColumn& stored) { return stored.column.id == read[0]; };
  const TableColumn column = table.column(std::ranges::find_if(scan.columns, is_read)->path);

  // The column's own bounds stand in for the key's, since a monotone function keeps their order.
  std::vector<Extent> groups;
  for (const RowGroup& group : table.groups()) {
    groups.push_back({.bounds = column[group.file]->bounds(group.index), .rows = group.rows});
  }

  // Only some pages of a row group are open at once. A few groups show what share.
  constexpr size_t samples = 3;
  double open_rows = 0;
  double sampled_rows = 0;
  for (size_t i = 0; i < samples; ++i) {
    const RowGroup& sample = table.groups()[(2 * i + 1) * groups.size() / (2 * samples)];
    const auto pages = column[sample.file]->page_bounds(sample.index, counters);
    std::vector<Extent> extents;
    for (const PageBounds& page : *pages) {
      extents.push_back({.bounds = page.bounds, .rows = page.rows.size()});
    }
    open_rows += static_cast<double>(deepest_overlap(extents));
    sampled_rows += static_cast<double>(sample.rows);
  }
  const double share = open_rows / sampled_rows;
  return static_cast<uint64_t>(share * static_cast<double>(deepest_overlap(groups)));
}

}  // namespace riffle
