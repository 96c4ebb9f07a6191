#include <algorithm>
#include <optional>
#include <utility>

#include "exec/compile/compiler.h"
#include "exec/join/join_filter.h"
#include "exec/layout.h"
#include "exec/scan/scan.h"
#include "exec/scan/throttle.h"

namespace riffle {
namespace {

/// What the scan compares with the first value of a cut-off.
std::optional<OrderKey> key_for(const Scan& scan, CutOffId cut_off) {
  const auto* best_first = std::get_if<Scan::BestFirst>(&scan.order);
  if (best_first != nullptr && best_first->cut_off == cut_off) return best_first->keys[0];
  const auto cut = std::ranges::find(scan.cuts, cut_off, &Scan::Cut::cut_off);
  return cut != scan.cuts.end() ? std::optional(cut->key) : std::nullopt;
}

/// Other rows would move into a window in the place of any that were dropped.
bool may_drop_rows(const PlanNode& scan) {
  const std::optional<RowWindow> window = scan.window();
  return !window || window->keeps_all();
}

}  // namespace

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
  if (!may_drop_rows(node)) runtime = {};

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
  if (scan.throttled) throttle(node, source, profile);
  pipeline.legs.push_back({.source = std::move(source)});
  return pipeline;
}

void Compiler::throttle(const PlanNode& node, Profiled<Source>& source, OperatorProfile& profile) {
  const Scan& scan = *node.as<Scan>();
  const auto [id, wanted] = scan.throttled.value();
  const auto cut_off = cut_offs_.find(id);
  std::optional<OrderKey> key = key_for(scan, id);
  if (cut_off == cut_offs_.end() || !key || can_fail(*key->expr) || !may_drop_rows(node)) return;
  // It judges the rows that the scan has emitted.
  const auto is_emitted = [&](ColumnId column) {
    return std::ranges::find(node.output, column, &PlanColumn::id) != node.output.end();
  };
  if (!std::ranges::all_of(columns_of(*key->expr), is_emitted)) return;
  key->expr = Layout(node.output).resolve(key->expr);
  const auto throttled = std::make_shared<Throttle>(
      std::move(source.op),
      Throttle::Options{.cut = {.key = *key, .cut_off = cut_off->second},
                        .wanted = wanted,
                        .may_reorder = std::holds_alternative<Scan::BestFirst>(scan.order)},
      context_, profile);
  source.op = throttled;
  throttles_[source.profile] = throttled.get();
}

void Compiler::connect_throttles(const Pipeline& pipeline) {
  for (const Leg& leg : pipeline.legs) {
    if (const auto found = throttles_.extract(leg.source.profile)) {
      found.mapped()->watch(std::dynamic_pointer_cast<Backlog>(pipeline.sink.op));
    }
  }
}

}  // namespace riffle
