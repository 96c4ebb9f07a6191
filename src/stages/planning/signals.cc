#include "stages/planning/signals.h"

#include <algorithm>
#include <utility>

#include "plan/joins.h"

namespace riffle {
namespace {

struct Published {
  CutOffId id = 0;
  std::span<const OrderKey> keys;
};

std::optional<Published> shared_by(const PlanNode& node) {
  if (const auto* sort = node.as<Sort>(); sort != nullptr && sort->cut_off) {
    return Published{*sort->cut_off, sort->keys};
  }
  const auto* best = node.as<Contenders>();
  if (best == nullptr || !best->cut_off || !best->partition.empty()) return std::nullopt;
  return Published{*best->cut_off, best->order};
}

/// What the steps above a node publish.
struct Above {
  enum class Path : uint8_t { SameStage, Streaming, Materialized };
  struct CutOff {
    bool is_shared = false;
    /// The rows that a top-N keeps.
    std::optional<uint64_t> wanted;
    Path path = Path::SameStage;
  };
  /// The stored build side of a dynamic broadcast.
  struct Build {
    const PlanNode* exchange = nullptr;
    ExprPtr key;
    bool is_in_other_stage = false;
  };

  std::map<CutOffId, CutOff> cut_offs;
  std::map<JoinFilterId, Build> builds;

  bool arrives(CutOffId id) const {
    const auto found = cut_offs.find(id);
    if (found == cut_offs.end()) return false;
    const CutOff& cut_off = found->second;
    return cut_off.path == Path::SameStage ||
           (cut_off.is_shared && cut_off.path == Path::Streaming);
  }

  void add(const PlanNode& node);
};

void Above::add(const PlanNode& node) {
  if (const auto* exchange = node.as<Exchange>()) {
    const Path path = exchange->is_materialized ? Path::Materialized : Path::Streaming;
    for (auto& [id, cut_off] : cut_offs) cut_off.path = std::max(cut_off.path, path);
    for (auto& [id, build] : builds) build.is_in_other_stage = true;
  }
  for (const CutOffId id : cut_offs_of(node)) {
    cut_offs[id] = {.is_shared = shared_by(node).has_value(),
                    .wanted = node.window().value_or(RowWindow()).end()};
  }
  const auto* join = node.as<Join>();
  if (join == nullptr || join->hints.strategy != JoinStrategy::DynamicBroadcast) return;
  const auto* build = node.inputs[1]->as<Exchange>();
  if (build == nullptr || !build->is_materialized) return;
  for (const Join::Key& key : join->keys) {
    // Another stage would compute other values of a volatile key than the join does.
    if (!key.filter || is_volatile(*key.right)) continue;
    builds[*key.filter] = {.exchange = node.inputs[1].get(), .key = key.right};
  }
}

void follow_cut_offs(Scan& scan, const Above& above, const Settings& settings) {
  std::erase_if(scan.cuts, [&](const Scan::Cut& cut) { return !above.arrives(cut.cut_off); });
  const auto* best_first = std::get_if<Scan::BestFirst>(&scan.order);
  if (best_first != nullptr && !above.arrives(best_first->cut_off)) scan.order = std::monostate();
  if (scan.throttled && !above.arrives(scan.throttled->cut_off)) scan.throttled.reset();
  if (scan.throttled || settings.topn_filter_back_pressure_mode == 0) return;
  // Nothing else keeps a scan from running far ahead of a top-N in another stage.
  for (const CutOffId id : cut_offs_of({.step = scan})) {
    const Above::CutOff& cut_off = above.cut_offs.at(id);
    if (cut_off.path == Above::Path::Streaming && cut_off.wanted) {
      scan.throttled = {.cut_off = id, .wanted = *cut_off.wanted};
    }
  }
}

/// Has a scan in an earlier stage than its join read the build side too, and keep its matches.
Plan with_build_keys(Plan plan, const Above& above) {
  const Scan scan = *plan->as<Scan>();
  // A join that spills would lose the scan's order.
  if (std::holds_alternative<Scan::Merged>(scan.order)) return plan;
  for (const auto& [key, id] : scan.joined) {
    const auto found = above.builds.find(id);
    if (found == above.builds.end() || !found->second.is_in_other_stage) continue;
    if (!std::ranges::includes(ids_of(plan->output), columns_of(*key))) continue;
    PlanNode build = *found->second.exchange;
    build.inputs.clear();
    std::get<Exchange>(build.step).is_broadcast = true;
    const Join::Key pair{.left = key, .right = found->second.key, .filter = id};
    plan = make_join(plan, make_plan(std::move(build)), {.kind = JoinKind::Semi, .keys = {pair}});
  }
  return plan;
}

Plan connect(const Plan& plan, Above above, const Settings& settings) {
  PlanNode node = *plan;
  if (auto* scan = std::get_if<Scan>(&node.step)) {
    follow_cut_offs(*scan, above, settings);
    return with_build_keys(make_plan(std::move(node)), above);
  }
  above.add(*plan);
  for (Plan& input : node.inputs) input = connect(input, above, settings);
  return make_plan(std::move(node));
}

}  // namespace

std::map<CutOffId, std::vector<Direction>> shared_cut_offs(const PlanNode& root) {
  std::map<CutOffId, std::vector<Direction>> all;
  if (const std::optional<Published> own = shared_by(root)) {
    for (const OrderKey& key : own->keys) all[own->id].push_back(key.direction);
  }
  for (const Plan& input : root.inputs) all.merge(shared_cut_offs(*input));
  return all;
}

std::set<CutOffId> cut_offs_of(const PlanNode& node) {
  std::set<CutOffId> ids;
  const auto add = [&](std::optional<CutOffId> id) {
    if (id) ids.insert(*id);
  };
  if (const auto* scan = node.as<Scan>()) {
    for (const Scan::Cut& cut : scan->cuts) add(cut.cut_off);
    if (const auto* order = std::get_if<Scan::BestFirst>(&scan->order)) add(order->cut_off);
  } else if (const auto* sort = node.as<Sort>()) {
    add(sort->cut_off);
  } else if (const auto* best = node.as<Contenders>()) {
    add(best->cut_off);
  } else if (const auto* join = node.as<Join>(); join != nullptr && join->merged) {
    std::ranges::for_each(join->merged->skips, add);
  }
  return ids;
}

Plan connect_signals(const Plan& plan, const Settings& settings) {
  return connect(plan, {}, settings);
}

}  // namespace riffle
