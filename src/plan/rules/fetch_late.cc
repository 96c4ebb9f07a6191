#include <algorithm>
#include <map>
#include <utility>

#include "plan/estimates.h"
#include "plan/known_bounds.h"
#include "plan/rewriting.h"
#include "plan/row_order.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// Where rows are only estimated, a fetch is made if it takes at most this share of its scan's.
constexpr double most_fetched_share = 0.25;

/// Where a column is read, if the steps above that only carry it.
struct Origin {
  Plan scan;
  ColumnId column = 0;
};

/// Finds the origins of the columns that a step emits for `winners` rows.
class Tracer {
 public:
  explicit Tracer(double winners) : winners_(winners) {}

  /// `carried` maps columns of the plan's output to their positions in that of the top step.
  void trace(const Plan& plan, std::map<ColumnId, size_t> carried) {
    const PlanNode& node = *plan;
    // A narrower place further down is a better one for the fetch.
    const std::optional<uint64_t> limit = node.window().value_or(RowWindow()).limit;
    if (carried.empty() || (limit && static_cast<double>(*limit) < winners_)) return;
    if (const auto* project = node.as<Project>()) {
      return trace(node.inputs[0], below(*project, node, carried));
    }
    if (!passes_columns(node)) return;
    for (const ColumnId id : columns_read(node)) carried.erase(id);
    if (node.as<Scan>() != nullptr) {
      for (const auto& [id, position] : carried) origins[position] = {.scan = plan, .column = id};
    }
    for (const Plan& input : node.inputs) {
      std::map<ColumnId, size_t> own;
      for (const PlanColumn& column : input->output) {
        if (auto entry = carried.extract(column.id)) own.insert(std::move(entry));
      }
      trace(input, std::move(own));
    }
  }

  std::map<size_t, Origin> origins;

 private:
  static std::map<ColumnId, size_t> below(const Project& project, const PlanNode& node,
                                          const std::map<ColumnId, size_t>& carried) {
    std::map<ColumnId, size_t> passed;
    ColumnSet used;
    for (size_t i = 0; i < project.exprs.size(); ++i) {
      const Expr& expr = *project.exprs[i];
      const auto found = carried.find(node.output[i].id);
      const bool is_passed = expr.kind == ExprKind::Column && found != carried.end() &&
                             passed.emplace(expr.column, found->second).second;
      if (!is_passed) std::ranges::copy(columns_of(expr), std::inserter(used, used.end()));
    }
    for (const ColumnId id : used) passed.erase(id);
    return passed;
  }

  double winners_;
};

class LateFetch {
 public:
  explicit LateFetch(RuleContext& context) : context_(context) {}

  Plan visit(const Plan& plan) {
    const std::optional<double> winners = winners_of(plan);
    std::vector<Fetch> fetches = winners ? deferrable(plan, *winners) : std::vector<Fetch>();
    PlanNode node = *(fetches.empty() ? plan : with_addresses(plan, fetches));
    for (Plan& input : node.inputs) input = visit(input);
    Plan result = make_plan(std::move(node));
    for (Fetch& fetch : fetches) {
      std::vector<PlanColumn> output = result->output;
      for (const StoredColumn& stored : fetch.columns) output.push_back(stored.column);
      result =
          make_plan({.step = std::move(fetch), .inputs = {result}, .output = std::move(output)});
    }
    return with_output(result, plan->output);
  }

 private:
  /// About how many rows leave a step that keeps only the first few, of all or of each group.
  std::optional<double> winners_of(const Plan& plan) {
    if (const auto limit = plan->window().value_or(RowWindow()).limit) return *limit;
    // Of sorted rows, few but the winners are contenders.
    if (const auto* best = plan->as<Contenders>(); best != nullptr && best->partition.empty()) {
      if (ordering_of(*plan->inputs[0], best->order).keys == best->order.size()) return best->count;
    }
    if (plan->as<Filter>() == nullptr) return std::nullopt;
    const PlanNode* node = plan->inputs[0].get();
    while (node->as<Project>() != nullptr || node->as<Window>() != nullptr)
      node = node->inputs[0].get();
    const auto* best = node->as<Contenders>();
    if (best == nullptr) return std::nullopt;
    auto rows = static_cast<double>(best->count);
    for (const ExprPtr& key : best->partition)
      rows *= estimator_.domain(*key, node->inputs).distinct;
    return rows;
  }

  /// One fetch for each table that pays, without its address yet.
  std::vector<Fetch> deferrable(const Plan& top, double winners) {
    std::map<ColumnId, size_t> emitted;
    for (size_t i = 0; i < top->output.size(); ++i) emitted.emplace(top->output[i].id, i);
    Tracer tracer(winners);
    tracer.trace(top, std::move(emitted));

    std::vector<std::pair<Plan, Fetch>> by_scan;
    for (const auto& [position, origin] : tracer.origins) {
      const Scan& scan = *origin.scan->as<Scan>();
      StoredColumn stored = stored_column(scan, origin.column);
      if (stored.is_address()) continue;
      stored.column.id = top->output[position].id;
      auto entry = std::ranges::find(by_scan, origin.scan, &std::pair<Plan, Fetch>::first);
      if (entry == by_scan.end())
        entry = by_scan.insert(entry, {origin.scan, {.table = scan.table}});
      entry->second.columns.push_back(std::move(stored));
    }
    std::vector<Fetch> fetches;
    for (auto& [scan, fetch] : by_scan) {
      if (pays(fetch, scan, *top, winners)) fetches.push_back(std::move(fetch));
    }
    return fetches;
  }

  bool pays(const Fetch& fetch, const Plan& scan, const PlanNode& top, double winners) {
    const bool is_plain = top.window() && has_rows_of_one_scan(top);
    const double most = is_plain ? static_cast<double>(fetch.table->rows()) - 1
                                 : most_fetched_share * estimator_.rows(scan);
    if (winners > most) return false;
    if (is_plain && top.as<Sort>() == nullptr) return true;
    // Winners that do not fit in memory are fetched in rounds, each of which may read every page.
    const uint64_t fitting =
        context_.settings.memory_limit / 4 / row_bytes(*fetch.table, fetch.columns);
    return winners <= static_cast<double>(fitting);
  }

  /// `top` with the address of each fetch in place of its columns.
  Plan with_addresses(Plan top, std::vector<Fetch>& fetches) {
    const auto address = [&](Scan& scan, std::optional<ColumnId>) {
      return read_address(scan, context_.ids);
    };
    ColumnSet deferred;
    for (Fetch& fetch : fetches) {
      const Widened wider = carry_from_scan(top, fetch.columns[0].column.id, address).value();
      top = wider.plan;
      fetch.address = wider.column.id;
      for (const StoredColumn& stored : fetch.columns) deferred.insert(stored.column.id);
    }
    std::vector<PlanColumn> carried = top->output;
    std::erase_if(carried, [&](const PlanColumn& column) { return deferred.contains(column.id); });
    return prune_columns(with_output(top, std::move(carried)), context_);
  }

  RuleContext& context_;
  Estimator estimator_;
};

}  // namespace

Plan fetch_late(const Plan& plan, RuleContext& context) {
  return context.settings.late_materialization ? LateFetch(context).visit(plan) : plan;
}

}  // namespace riffle
