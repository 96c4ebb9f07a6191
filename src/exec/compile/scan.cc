#include <utility>

#include "exec/compile/compiler.h"
#include "exec/join/join_filter.h"
#include "exec/scan/scan.h"

namespace riffle {

Pipeline Compiler::open(const Scan& scan, const PlanNode& node, PieceOrder order) {
  OperatorProfile& profile = add_reader("scan", node, *scan.table, scan.columns);
  Pipeline pipeline;
  RuntimeFilters runtime;
  for (const auto& [key, id] : scan.joined) {
    const auto found = join_filters_.find(id);
    // A key that can fail must not meet the rows that other steps would have dropped.
    if (found == join_filters_.end() || can_fail(*key)) continue;
    runtime.joined.push_back(JoinFilter::predicate(found->second.filter, key));
    pipeline.prerequisites.push_back(found->second.built_by);
  }
  for (const auto& [key, id] : scan.cuts) {
    const auto found = cut_offs_.find(id);
    if (found == cut_offs_.end() || can_fail(*key.expr)) continue;
    runtime.cuts.push_back({.key = key, .cut_off = found->second});
  }
  // Other rows would move into a window in the place of those that were dropped.
  if (const auto window = node.window(); window && !window->keeps_all()) runtime = {};

  Profiled<Source> source{.profile = &profile};
  if (std::holds_alternative<Scan::Merged>(scan.order)) {
    source.profile = &profile_.add("merge", node);
    source.op = make_merged_scan(node, runtime, context_, profile, *source.profile);
  } else if (const auto* best_first = std::get_if<Scan::BestFirst>(&scan.order)) {
    const CutOffId id = best_first->cut_off;
    // No key is too late for every group, since a new group may yet come.
    const bool is_by_group = !best_first->partition.empty();
    source.op = make_best_first_scan(
        node, runtime, is_by_group ? std::make_shared<CutOff>(Ordering()) : cut_offs_.at(id),
        is_by_group ? group_cut_offs_.at(id) : nullptr, context_, profile);
  } else {
    source.op = make_table_scan(node, runtime, order == PieceOrder::Kept, context_, profile);
  }
  pipeline.legs.push_back({.source = std::move(source)});
  return pipeline;
}

}  // namespace riffle
