#include "plan/limits.h"

#include <utility>

#include "plan/joins.h"

namespace riffle {
namespace {

/// Whether each row of an input gives at least one row, which the input's other rows do not affect.
bool emits_every_row(const PlanNode& node, size_t input) {
  const auto* join = node.as<Join>();
  if (join == nullptr) return node.as<UnionAll>() != nullptr;
  // With fewer rows on this side, more rows of the other would seem to have no match.
  return keeps_every_row(join->kind, input) && !keeps_unmatched(join->kind, 1 - input);
}

}  // namespace

Plan limited(const Plan& plan, const RowWindow& window) {
  if (window.keeps_all()) return plan;
  PlanNode node = *plan;
  if (node.as<Project>() != nullptr) {
    node.inputs[0] = limited(node.inputs[0], window);
  } else if (auto* sort = std::get_if<Sort>(&node.step)) {
    sort->window = sort->window.then(window);
  } else if (auto* inner = std::get_if<Limit>(&node.step)) {
    inner->window = inner->window.then(window);
  } else if (node.window()) {
    auto& merged = std::get<Scan::Merged>(std::get<Scan>(node.step).order);
    merged.window = merged.window.then(window);
  } else {
    if (!window.limit) return make_limit(plan, window);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (emits_every_row(node, i))
        node.inputs[i] = limited(node.inputs[i], {.limit = window.end()});
    }
    return make_limit(make_plan(std::move(node)), window);
  }
  return make_plan(std::move(node));
}

}  // namespace riffle
