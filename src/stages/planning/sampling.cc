#include "stages/planning/sampling.h"

#include <algorithm>
#include <utility>

#include "expr/build.h"
#include "plan/rewriting.h"
#include "plan/row_order.h"
#include "stages/planning/scan_shares.h"

namespace riffle {
namespace {

constexpr size_t groups_per_range = 8;
constexpr uint64_t rows_per_range = 256;

/// A Scan node, and a key over its output.
struct Origin {
  Plan scan;
  OrderKey key;
};

/// `sees_all` is whether the query itself computes the key for every row of `plan`.
std::optional<Origin> origin_of(const Plan& plan, const OrderKey& key, bool sees_all) {
  // A table says little about the rows that a limit picks from it.
  if (!plan->window().value_or(RowWindow()).keeps_all()) return std::nullopt;
  OrderKeys keys = {key};
  if (plan->as<Scan>() != nullptr) {
    if (!sees_all) keep_harmless(keys, plan);
    return keys.empty() ? std::nullopt : std::optional(Origin{plan, key});
  }
  sees_all &= plan->as<Project>() != nullptr || plan->as<Sort>() != nullptr;
  for (size_t i = 0; i < plan->inputs.size(); ++i) {
    const OrderKeys below = keys_below(*plan, i, keys);
    if (below.empty()) continue;
    if (auto origin = origin_of(plan->inputs[i], below[0], sees_all)) return origin;
  }
  return std::nullopt;
}

/// The rows of a Scan node in up to `count` row groups, which are spread evenly over its table.
Plan some_groups(const PlanNode& node, size_t count) {
  const Scan& whole = *node.as<Scan>();
  const std::vector<RowGroup> all = groups_to_read(node);
  std::vector<RowGroup> groups(std::min(count, all.size()));
  for (size_t i = 0; i < groups.size(); ++i) {
    groups[i] = all[(2 * i + 1) * all.size() / (2 * groups.size())];
  }
  PlanNode scan{.step = Scan{.table = whole.table->part(groups), .columns = whole.columns}};
  for (const StoredColumn& stored : whole.columns) scan.output.push_back(stored.column);
  return filtered(make_plan(std::move(scan)), whole.filters);
}

/// Some values of the key, in its order.
std::vector<Value> sample_of(const Origin& origin, uint32_t ranges, RuleContext& context) {
  const PlanColumn value = context.ids.make("key", origin.key.expr->type);
  const PlanColumn lot = context.ids.make("lot", TypeId::Double);
  Plan plan = make_project(some_groups(*origin.scan, groups_per_range * ranges),
                           {origin.key.expr, make_call("random", {}, context.exprs)}, {value, lot});
  plan =
      make_limit(make_sort(plan, {{.expr = lot.reference()}}), {.limit = rows_per_range * ranges});
  plan = make_sort(plan, {{value.reference(), origin.key.direction}});
  std::vector<Value> values;
  for (const Batch& batch : context.run(plan)) {
    for (size_t row = 0; row < batch.rows; ++row) values.push_back(batch.columns[0].value(row));
  }
  return values;
}

}  // namespace

std::vector<Value> sampled_boundaries(const Plan& plan, const OrderKey& key, uint32_t ranges,
                                      RuleContext& context) {
  const std::optional<Origin> origin = origin_of(plan, key, true);
  if (!origin || key.expr->type.is_nested()) return {};
  const std::vector<Value> sample = sample_of(*origin, ranges, context);
  std::vector<Value> boundaries;
  for (size_t i = 1; i < sample.size(); ++i) {
    const Value& value = sample[i];
    const bool is_due = i * ranges >= sample.size() * (boundaries.size() + 1);
    if (is_due && !value.is_null() && !value.is_nan() && compare(value, sample[i - 1]) != 0) {
      boundaries.push_back(value);
    }
  }
  return boundaries;
}

}  // namespace riffle
