// Until its cut-off has settled, a top-N above a join sees many times the rows that it keeps, and
// they lie on most pages. Later keys only settle ties, so they can wait for the exact contest on
// the first, after which fetch_late reads them.
//
//     top-N by a, b  <-  fetch b  <-  first N ranks of a  <-  sort by a  <-  contenders by a

#include <algorithm>
#include <utility>

#include "plan/estimates.h"
#include "plan/known_bounds.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// The most rows for which the steps between are cheap,
constexpr uint64_t most_wanted = 1000;
/// and how many times as many the table must have for a fetch to skip enough.
constexpr uint64_t least_rows_per_wanted = 200;

/// The scan that the rows of a chain of joins stream from. Adds all that is read on the way.
const PlanNode* probed_scan(const PlanNode& node, ColumnSet& read) {
  read.merge(columns_read(node));
  if (const auto* scan = node.as<Scan>()) return scan->keys().empty() ? &node : nullptr;
  const auto* join = node.as<Join>();
  const bool streams = join != nullptr ? !join->merged : node.as<Filter>() != nullptr;
  return streams ? probed_scan(*node.inputs[0], read) : nullptr;
}

bool is_column_of(const Expr& expr, const PlanNode& scan) {
  return expr.kind == ExprKind::Column && position_of(expr.column, scan.output) &&
         !stored_column(*scan.as<Scan>(), expr.column).is_address();
}

/// Whether few rows are likely to share a value. A wide range can hold few values, but those would
/// be stored as short codes.
bool rarely_ties(const Expr& key, const Plan& input, const Scan& scan, uint64_t wanted,
                 Estimator& estimator) {
  constexpr uint64_t least_bytes_per_row = 3;
  const Domain domain = estimator.domain(key, {&input, 1});
  const RowGroup& group = scan.table->groups()[scan.table->groups().size() / 2];
  const TableColumn column = scan.table->column(stored_column(scan, key.column).path);
  return domain.table_rows <= domain.distinct * static_cast<double>(wanted) &&
         column[group.file]->page_bytes(group.index) >= least_bytes_per_row * group.rows;
}

bool pays(const Sort& sort, const Plan& input, Estimator& estimator) {
  const uint64_t wanted = sort.window.end().value_or(0);
  if (wanted == 0 || wanted > most_wanted || sort.presorted > 0 || input->as<Join>() == nullptr) {
    return false;
  }
  const Expr& first = *sort.keys[0].expr;
  ColumnSet read = {first.column};
  const PlanNode* scan = probed_scan(*input, read);
  if (scan == nullptr || !is_column_of(first, *scan)) return false;
  const auto can_wait = [&](const OrderKey& key) {
    return is_column_of(*key.expr, *scan) && !read.contains(key.expr->column);
  };
  const uint64_t rows = scan->as<Scan>()->table->rows();
  // A join that multiplies rows makes ties, and its cut-off settles within a few pages.
  return std::ranges::any_of(sort.keys, can_wait) && rows >= wanted * least_rows_per_wanted &&
         estimator.rows(input) <= static_cast<double>(rows) &&
         rarely_ties(first, input, *scan->as<Scan>(), wanted, estimator);
}

}  // namespace

Plan defer_later_keys(const Plan& plan, RuleContext& context) {
  const Settings& settings = context.settings;
  // A throttle needs the cut-off of the top-N itself.
  const bool must_throttle = settings.topn_filter_back_pressure_mode > 1;
  if (!settings.late_materialization || !settings.enable_topn_runtime_filter || must_throttle) {
    return plan;
  }
  Estimator estimator;
  return rewrite_nodes(plan, [&](PlanNode node) {
    const auto* sort = node.as<Sort>();
    if (sort == nullptr || !pays(*sort, node.inputs[0], estimator))
      return make_plan(std::move(node));
    const Contenders ranks{.order = {sort->keys[0]},
                           .ranking = WindowFunction::Rank,
                           .count = sort->window.end().value()};
    const auto thinned = [&](const Plan& rows) {
      return make_plan({.step = ranks, .inputs = {rows}, .output = rows->output});
    };
    node.inputs[0] = thinned(make_sort(thinned(node.inputs[0]), ranks.order));
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
