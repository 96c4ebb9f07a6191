#include "stages/coordinator/repeatable.h"

#include <algorithm>

#include "plan/rewriting.h"
#include "plan/sameness.h"

namespace riffle {
namespace {

/// Whether the order in which rows happen to come can change what the step makes of them.
bool depends_on_arrival(const PlanNode& node) {
  if (const auto* aggregate = node.as<Aggregate>()) {
    return std::ranges::any_of(aggregate->calls, [](const auto& call) {
      return call.as.function->depends_on_order || call.column.type.is_floating();
    });
  }
  if (const auto* exchange = node.as<Exchange>()) {
    const auto has_share = [](const std::vector<Exchange::Read>& reads) {
      return std::ranges::any_of(reads, [](const Exchange::Read& read) { return read.shares > 1; });
    };
    return std::ranges::any_of(exchange->reads, has_share);
  }
  const auto* join = node.as<Join>();
  return (join != nullptr && join->nearest) || node.as<Window>() != nullptr ||
         !node.window().value_or(RowWindow()).keeps_all();
}

bool all_inputs(const PlanNode& node, bool (*test)(const PlanNode&)) {
  return std::ranges::all_of(node.inputs, [&](const Plan& input) { return test(*input); });
}

}  // namespace

bool has_repeatable_rows(const PlanNode& node) {
  return !has_volatile_expr(node) && !depends_on_arrival(node) &&
         all_inputs(node, has_repeatable_rows);
}

bool has_repeatable_cut_offs(const PlanNode& node) {
  const auto* sort = node.as<Sort>();
  const bool publishes = (sort != nullptr && sort->cut_off) || node.as<Contenders>() != nullptr;
  return all_inputs(node, publishes ? has_repeatable_rows : has_repeatable_cut_offs);
}

bool has_fixed_order(const PlanNode& node) {
  // The rows of one table come by their addresses, wherever nothing else orders them.
  return has_rows_of_one_scan(node) && node.as<Window>() == nullptr && !has_volatile_expr(node) &&
         all_inputs(node, has_fixed_order);
}

}  // namespace riffle
