#include "exec/merge_join/merge_join.h"

#include <array>
#include <utility>

#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open_merge_join(const PlanNode& node) {
  const Join::Merged& merged = node.as<Join>()->merged.value();
  MergeSpec spec(node);
  OperatorProfile& profile = profile_.add("merge_join", node);
  std::array<MergeInput, 2> sides;
  std::vector<size_t> feeders;
  for (size_t side = 0; side < sides.size(); ++side) {
    if (merged.skips[side]) {
      sides[side].skip =
          publish(merged.skips[side], {{.direction = merged.directions.at(0).reversed()}});
    }
    Pipeline rows = open(*node.inputs[side], PieceOrder::Kept);
    rows.add({make_merge_input(spec, side, context_.lanes()), &profile_.add("check_order", node)});
    Stream queued = stream(std::move(rows), profile);
    sides[side].rows = std::move(queued.batches);
    feeders.push_back(queued.feeder);
  }
  return Pipeline::from({make_merge_join(std::move(spec), sides, context_), &profile},
                        std::move(feeders));
}

}  // namespace riffle
