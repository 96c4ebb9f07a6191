#include "exec/contenders/contenders.h"

#include <utility>

#include "exec/compile/compiler.h"
#include "exec/layout.h"

namespace riffle {

Pipeline Compiler::open(const Contenders& contenders, const PlanNode& node, PieceOrder order) {
  const Layout input(node.inputs[0]->output);
  ContendersSpec spec{.contest = {.ranking = contenders.ranking, .count = contenders.count},
                      .output = input.positions(node.output)};
  for (const ExprPtr& key : contenders.partition) {
    spec.partition.push_back(input.resolve(key));
    spec.partition_types.push_back(key->type);
  }
  for (const auto& [key, direction] : contenders.order) {
    spec.contest.ordering.push_back({.column = spec.keys.size(), .direction = direction});
    spec.contest.key_types.push_back(key->type);
    spec.keys.push_back(input.resolve(key));
  }
  if (contenders.partition.empty()) {
    spec.cut_off = publish(contenders.cut_off, spec.contest.ordering);
  } else if (contenders.cut_off) {
    spec.group_cut_offs = std::make_shared<GroupCutOffs>(
        spec.partition_types, spec.contest.ordering, context_.settings.memory_limit / 16);
    group_cut_offs_[*contenders.cut_off] = spec.group_cut_offs;
  }

  Pipeline pipeline = open(*node.inputs[0], order);
  OperatorProfile& profile = profile_.add("contenders", node);
  pipeline.add({make_contenders_transform(std::move(spec), context_, profile), &profile});
  return pipeline;
}

}  // namespace riffle
