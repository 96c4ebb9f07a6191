#include <algorithm>
#include <utility>

#include "expr/build.h"
#include "plan/descent.h"
#include "plan/limits.h"
#include "plan/partial_groups.h"
#include "plan/ranks.h"
#include "plan/rewriting.h"
#include "plan/row_order.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// To remember more keys than this for one group takes about as long as to sort its rows.
constexpr uint64_t most_count = uint64_t{1} << 18;

/// `input` less the rows that `contenders` drops, where that is allowed.
Plan thinned(const Plan& input, Contenders contenders, const RuleContext& context) {
  const auto varies = [](const ExprPtr& key) { return is_volatile(*key); };
  if (!context.settings.enable_topn_runtime_filter || contenders.count > most_count ||
      std::ranges::any_of(contenders.partition, varies) ||
      std::ranges::any_of(contenders.order, varies, &OrderKey::expr)) {
    return input;
  }
  std::erase_if(contenders.partition,
                [](const ExprPtr& key) { return key->kind == ExprKind::Constant; });
  if (contenders.order.empty()) contenders.order = {{.expr = make_constant(Value::bigint(0))}};
  return make_plan({.step = std::move(contenders), .inputs = {input}, .output = input->output});
}

/// Has a window sort only the rows that could get a rank for which `predicate` is true.
Plan keep_best_ranks(PlanNode node, const Expr& predicate, RuleContext& context) {
  auto& window = std::get<Window>(node.step);
  Plan& input = node.inputs[0];
  const std::optional<RankLimit> limit = rank_limit(window, predicate);
  // Without an order of its own, a window numbers rows as they come.
  const bool follows_input =
      window.order.empty() && (window.partition.empty() || has_order(*input));
  // Partitions that stream past are ranked as fast as they could be thinned.
  const bool is_streamed = window.is_presorted && !window.partition.empty();
  if (!limit || is_streamed || follows_input) return make_plan(std::move(node));

  if (limit->ranking == WindowFunction::RowNumber && !sees_peers(window)) {
    if (window.is_presorted) {
      input = limited(input, {.limit = limit->count});
      return make_plan(std::move(node));
    }
    const auto address = [&](Scan& scan, std::optional<ColumnId>) {
      return read_address(scan, context.ids);
    };
    if (const auto widened = carry_from_scan(input, std::nullopt, address)) {
      input = widened->plan;
      window.order.push_back(tie_breaker(window.order, widened->column));
    }
  }
  input = thinned(input,
                  {.partition = window.partition,
                   .order = window.order,
                   .ranking = limit->ranking,
                   .count = limit->count},
                  context);
  return make_plan(std::move(node));
}

/// Follows the `conjuncts` of a filter above `plan` down to a window.
Plan below_filter(const Plan& plan, const Exprs& conjuncts, RuleContext& context) {
  if (plan->as<Window>() != nullptr) return keep_best_ranks(*plan, *make_and(conjuncts), context);
  const auto* filter = plan->as<Filter>();
  if (filter == nullptr && plan->as<Project>() == nullptr) return plan;
  Exprs below = filter != nullptr ? conjuncts_of(filter->predicate) : Exprs();
  const Descent descent(*plan, 0);
  for (const ExprPtr& conjunct : conjuncts) {
    if (ExprPtr restated = descent.below(conjunct)) below.push_back(std::move(restated));
  }
  PlanNode node = *plan;
  node.inputs[0] = below_filter(node.inputs[0], below, context);
  return make_plan(std::move(node));
}

/// Whether a step gives a row for each of its groups or partitions, and gains if some never come.
bool works_by_groups(const PlanNode& node) {
  if (const auto* window = node.as<Window>()) return !window->is_presorted;
  const auto* aggregate = node.as<Aggregate>();
  // A scan that follows the cut-off would change the order in which such a call gets its rows.
  const auto follows_input = [](const Defined<AggregateCall>& call) {
    return call.as.function->depends_on_order && call.as.order.empty();
  };
  return aggregate != nullptr && aggregate->ordered.empty() &&
         std::ranges::none_of(aggregate->calls, follows_input);
}

/// Whether a row is left of each partition of the window below a filter.
bool keeps_each_partition(const PlanNode& node) {
  const auto* filter = node.as<Filter>();
  const auto* window = filter != nullptr ? node.inputs[0]->as<Window>() : nullptr;
  return window != nullptr && accepts_first_rank(*window, *filter->predicate);
}

/// Drops the groups below `plan` that have none of the first `count` values of `keys`. Null if
/// there is no step to gain from that.
Plan below_top_n(const Plan& plan, std::span<const OrderKey> keys, uint64_t count,
                 PartialGroups groups, const RuleContext& context) {
  if (!groups.allowed_in(*plan)) return nullptr;
  const bool is_grouped = works_by_groups(*plan);
  // If groups could vanish on the way, the first values might not fill the top-N.
  if (!is_grouped && plan->as<Project>() == nullptr && !keeps_each_partition(*plan)) return nullptr;
  const Descent descent(*plan, 0);
  std::vector<OrderKey> leading;
  for (const auto& [expr, direction] : keys) {
    ExprPtr restated = descent.below(expr);
    if (!restated || is_volatile(*restated)) break;
    leading.push_back({.expr = std::move(restated), .direction = direction});
  }
  if (leading.empty()) return nullptr;

  PlanNode node = *plan;
  Plan& input = node.inputs[0];
  if (Plan deeper = below_top_n(input, leading, count, groups.below(*plan), context)) {
    input = std::move(deeper);
  } else if (is_grouped) {
    input = thinned(
        input, {.order = std::move(leading), .ranking = WindowFunction::DenseRank, .count = count},
        context);
  } else {
    return nullptr;
  }
  return make_plan(std::move(node));
}

/// `is_visited` if the filters down to the next other step have been followed already.
Plan follow_filters(const Plan& plan, bool is_visited, RuleContext& context) {
  const bool is_filter = plan->as<Filter>() != nullptr;
  PlanNode node = is_filter && !is_visited ? *below_filter(plan, {}, context) : *plan;
  is_visited = is_filter || (is_visited && node.as<Project>() != nullptr);
  for (Plan& input : node.inputs) input = follow_filters(input, is_visited, context);
  return make_plan(std::move(node));
}

}  // namespace

Plan keep_contenders(const Plan& plan, RuleContext& context) {
  // This comes first, so that whole partitions are dropped below the step that ranks their rows.
  const Plan cut = rewrite_nodes(plan, [&](PlanNode node) {
    const auto* sort = node.as<Sort>();
    if (const uint64_t count = sort != nullptr ? sort->window.end().value_or(0) : 0; count > 0) {
      if (Plan input = below_top_n(node.inputs[0], sort->keys, count, PartialGroups().below(node),
                                   context)) {
        node.inputs[0] = std::move(input);
      }
    }
    return make_plan(std::move(node));
  });
  return follow_filters(cut, false, context);
}

}  // namespace riffle
