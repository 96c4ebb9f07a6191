#include "exec/join/join.h"

#include <utility>

#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open(const Join& join, const PlanNode& node, PieceOrder order) {
  if (join.is_lateral) throw internal_error("a lateral join was not decorrelated");
  if (join.merged) return open_merge_join(node);
  std::vector<std::shared_ptr<JoinFilter>> filters;
  filters.reserve(join.keys.size());
  for (const Join::Key& key : join.keys) {
    filters.push_back(key.filter ? std::make_shared<JoinFilter>() : nullptr);
  }
  OperatorProfile& profile = profile_.add("hash_join", node);
  const JoinOperators operators = make_join_operators(node, filters, context_, profile);
  if (!operators.has_keys) profile.type = "nested_loop_join";

  const size_t collected =
      run_into(*node.inputs[1], {operators.collect, &profile}, PieceOrder::Free);
  Pipeline build = Pipeline::from({operators.build, &profile}, {collected});
  build.prerequisites = {collected};
  const size_t built = add(std::move(build));

  // Only the scans below the left input see the filters. They can wait for them without a deadlock,
  // since the build depends on no pipeline that is added after it.
  for (size_t i = 0; i < filters.size(); ++i) {
    if (filters[i]) join_filters_[*join.keys[i].filter] = {.filter = filters[i], .built_by = built};
  }
  Pipeline pipeline = open(*node.inputs[0], order);
  std::erase_if(join_filters_, [&](const auto& entry) { return entry.second.built_by == built; });

  pipeline.add({operators.probe, &profile});
  pipeline.legs.push_back({.source = {operators.finish, &profile}});
  pipeline.feeders.push_back(built);
  pipeline.prerequisites.push_back(built);
  return pipeline;
}

}  // namespace riffle
