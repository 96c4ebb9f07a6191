#include <algorithm>
#include <utility>

#include "plan/descent.h"
#include "plan/joins.h"
#include "plan/partial_groups.h"
#include "plan/properties.h"
#include "plan/row_order.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// The values of topn_filter_back_pressure_mode.
enum class Throttle : uint8_t { Never, WhereItPays, Always };

/// A cut-off on its way down, and what it has passed.
struct Offer {
  Scan::BestFirst best;
  RowOrder order = RowOrder::Ignored;
  /// The limit and offset of a top-N, as long as holding rows back could help it.
  std::optional<uint64_t> throttle;
  /// Whether many rows could be under way before the first has reached the top-N.
  bool may_flood = false;
  PartialGroups groups;
};

bool may_flood(const PlanNode& node, size_t input) {
  const auto* join = node.as<Join>();
  if (join == nullptr) return node.as<Unnest>() != nullptr || !assumed_order(node, input).empty();
  if (join->merged) return true;
  const bool pairs_rows = emits_columns(join->kind, 1) && join->kind != JoinKind::Single;
  return pairs_rows && !matches_at_most_once(node, 1);
}

/// What one input of a node can be offered. It has no keys if that is nothing.
Offer passed_on(const Plan& plan, size_t input, Offer offer) {
  const PlanNode& node = *plan;
  const auto* join = node.as<Join>();
  // An input that is read to its end first has ended before there is a cut-off.
  if (!streams(node, input)) return {};
  // The next nearest row would take the place of one that is dropped.
  if (join != nullptr && join->nearest && input == 1) return {};
  if (!offer.groups.allowed_in(node)) return {};
  offer.groups = offer.groups.below(node);

  const Descent descent(node, input);
  const auto below = [&](const ExprPtr& expr) {
    return descent.below(join != nullptr ? with_keys_of(*join, input, expr) : expr);
  };
  Scan::BestFirst& best = offer.best;
  const size_t whole = best.keys.size();
  const bool keeps_each_row = node.as<Project>() != nullptr || node.as<UnionAll>() != nullptr;
  // This step may be what keeps a key from failing.
  if (!keeps_each_row) keep_harmless(best.keys, plan);
  for (OrderKey& key : best.keys) key.expr = below(key.expr);
  best.keys.erase(std::ranges::find(best.keys, nullptr, &OrderKey::expr), best.keys.end());
  for (ExprPtr& key : best.partition) {
    key = !keeps_each_row && can_fail(*key) ? nullptr : below(key);
    if (!key || best.keys.size() < whole) return {};
  }
  if (!keeps_each_row || best.keys.size() < whole) best.wanted.reset();

  if (!assumed_order(node, input).empty()) offer.order = RowOrder::Matters;
  offer.may_flood |= may_flood(node, input);
  // These keep rows until their group has ended, which a pause would only put off.
  if (node.as<Aggregate>() != nullptr || node.as<Window>() != nullptr ||
      node.as<Sort>() != nullptr) {
    offer.throttle.reset();
  }
  return offer;
}

class Sharing {
 public:
  explicit Sharing(RuleContext& context)
      : context_(context),
        throttle_(static_cast<Throttle>(context.settings.topn_filter_back_pressure_mode)) {}

  Plan visit(const Plan& plan, RowOrder order) {
    PlanNode node = *plan;
    const RowOrder below = order_of_inputs(node, order);
    for (Plan& input : node.inputs) input = visit(input, below);
    if (node.as<Join>() != nullptr) share_skips(node);
    if (!context_.settings.enable_topn_runtime_filter) return make_plan(std::move(node));

    if (auto* sort = std::get_if<Sort>(&node.step); sort != nullptr && sort->window.limit) {
      const std::optional<uint64_t> end = sort->window.end();
      // A presorted top-N stops its input by itself, and has no use for a pause.
      sort->cut_off = share(node.inputs[0], {.best = {.keys = sort->keys, .wanted = end},
                                             .order = below,
                                             .throttle = sort->presorted == 0 ? end : std::nullopt,
                                             .groups = PartialGroups().below(node)});
    } else if (auto* step = std::get_if<Contenders>(&node.step)) {
      // It may pass losers on.
      Offer offer{.best = {.keys = step->order, .partition = step->partition},
                  .order = below,
                  .groups = PartialGroups::forbidden()};
      if (step->partition.empty() && step->ranking == WindowFunction::RowNumber) {
        offer.throttle = offer.best.wanted = step->count;
      }
      step->cut_off = share(node.inputs[0], std::move(offer));
    }
    return make_plan(std::move(node));
  }

 private:
  void share_skips(PlanNode& node) {
    auto& join = std::get<Join>(node.step);
    if (!join.merged || join.keys.empty()) return;
    for (size_t side = 0; side < 2; ++side) {
      if (keeps_unmatched(join.kind, side)) continue;
      const OrderKey key{side_of(join.keys[0], side), join.merged->directions[0].reversed()};
      join.merged->skips.at(side) =
          share(node.inputs[side], {.best = {.keys = {key}},
                                    .order = RowOrder::Matters,
                                    .groups = PartialGroups().below(node)});
    }
  }

  /// The id of the cut-off, if any scan in `input` took it.
  std::optional<CutOffId> share(Plan& input, Offer offer) {
    const auto is_repeatable = [](const ExprPtr& expr) { return !is_volatile(*expr); };
    if (!std::ranges::all_of(offer.best.keys, is_repeatable, &OrderKey::expr) ||
        !std::ranges::all_of(offer.best.partition, is_repeatable)) {
      return std::nullopt;
    }
    offer.best.cut_off = context_.next_cut_off;
    const Plan following = hand_down(input, std::move(offer));
    if (following == input) return std::nullopt;
    input = following;
    return context_.next_cut_off++;
  }

  Plan hand_down(const Plan& plan, Offer offer) const {
    if (offer.best.keys.empty() || columns_of(*offer.best.keys[0].expr).empty()) return plan;
    if (plan->as<Scan>() != nullptr) return followed(plan, std::move(offer));
    PlanNode node = *plan;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      node.inputs[i] = hand_down(node.inputs[i], passed_on(plan, i, offer));
    }
    return node.inputs == plan->inputs ? plan : make_plan(std::move(node));
  }

  Plan followed(const Plan& plan, Offer offer) const {
    if (!plan->window().value_or(RowWindow()).keeps_all()) return plan;
    PlanNode node = *plan;
    auto& scan = std::get<Scan>(node.step);
    const CutOffId id = offer.best.cut_off;
    if (scan.keys().empty() && offer.order == RowOrder::Ignored) {
      scan.order = std::move(offer.best);
    } else {
      keep_harmless(offer.best.keys, plan);
      if (offer.best.keys.empty() || !offer.best.partition.empty()) return plan;
      scan.cuts.push_back({.key = offer.best.keys[0], .cut_off = id});
    }
    const bool pauses =
        throttle_ == Throttle::Always || (throttle_ == Throttle::WhereItPays && offer.may_flood);
    if (pauses && offer.throttle && !scan.throttled) {
      scan.throttled = {.cut_off = id, .wanted = *offer.throttle};
    }
    return make_plan(std::move(node));
  }

  RuleContext& context_;
  Throttle throttle_;
};

}  // namespace

Plan share_cut_offs(const Plan& plan, RuleContext& context) {
  return Sharing(context).visit(plan, RowOrder::Matters);
}

}  // namespace riffle
