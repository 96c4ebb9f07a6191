#include "plan/build_side.h"

#include <utility>

#include "plan/joins.h"

namespace riffle {
namespace {

/// Putting a row into a hash table, against looking one up or emitting one.
constexpr double build_cost = 3;
constexpr double most_memory_share = 0.5;

}  // namespace

PlanNode with_sides_swapped(PlanNode join) {
  auto& step = std::get<Join>(join.step);
  step.kind = mirrored(step.kind).value();
  std::swap(join.inputs[0], join.inputs[1]);
  for (Join::Key& key : step.keys) std::swap(key.left, key.right);
  return join;
}

bool fits_as_build(const Plan& plan, Estimator& estimator, const Settings& settings) {
  return estimator.bytes(plan) <= most_memory_share * static_cast<double>(settings.memory_limit);
}

bool should_probe_with_right(const Plan& join, double share, Estimator& estimator,
                             const Settings& settings) {
  const double left = estimator.rows(join->inputs[0]);
  const double right = estimator.rows(join->inputs[1]);
  const double joined = estimator.rows(join);
  return (build_cost * left) + (share * (right + joined)) < (build_cost * right) + left + joined &&
         fits_as_build(join->inputs[0], estimator, settings);
}

}  // namespace riffle
