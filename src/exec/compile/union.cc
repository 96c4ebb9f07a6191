#include <utility>

#include "exec/compile/compiler.h"
#include "exec/layout.h"
#include "exec/operators/stream_merge.h"
#include "exec/operators/transforms.h"
#include "exec/positions.h"

namespace riffle {

Pipeline Compiler::open(const UnionAll& all, const PlanNode& node, PieceOrder order) {
  OperatorProfile& profile = profile_.add("union", node);
  const auto open_input = [&](size_t index, PieceOrder input_order) {
    const Layout input(node.inputs[index]->output);
    Exprs exprs;
    for (const ExprPtr& expr : all.exprs[index]) exprs.push_back(input.resolve(expr));
    Pipeline part = open(*node.inputs[index], input_order);
    part.add({make_project_transform(std::move(exprs), context_.lanes()), &profile});
    return part;
  };
  if (all.merged.empty()) {
    Pipeline whole;
    for (size_t i = 0; i < node.inputs.size(); ++i) whole.append(open_input(i, order));
    return whole;
  }

  OperatorProfile& merge = profile_.add("merge", node);
  std::vector<std::shared_ptr<BatchStream>> inputs;
  std::vector<size_t> feeders;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Stream input = stream(open_input(i, PieceOrder::Kept), merge, node.inputs.size());
    inputs.push_back(input.batches);
    feeders.push_back(input.feeder);
  }
  const auto source =
      make_stream_merge(inputs, all.merged, first_positions(node.output.size()),
                        context_.settings.sorted_selection_merge_block_size, context_);
  return Pipeline::from({source, &merge}, std::move(feeders));
}

}  // namespace riffle
