#include <utility>

#include "exec/compile/carried.h"
#include "exec/compile/compiler.h"
#include "exec/operators/sorts.h"
#include "exec/operators/transforms.h"

namespace riffle {

Pipeline Compiler::open(const Sort& sort, const PlanNode& node, PieceOrder /*order*/) {
  Carried carried(node.inputs[0]->output);
  SortSpec spec{.window = sort.window};
  for (const PlanColumn& column : node.output) {
    spec.output.push_back(carried.position(column.reference()));
  }
  for (const OrderKey& key : sort.keys) {
    spec.ordering.push_back({carried.position(key.expr), key.direction});
  }
  spec.carried = carried.exprs();
  spec.cut_off = publish(sort.cut_off, spec.ordering);

  OperatorProfile& profile = profile_.add(sort.window.limit ? "top_n" : "sort", node);
  profile.emits_all_rows = !sort.window.limit && sort.presorted == 0;
  if (sort.presorted == 0) {
    return run_through(open(*node.inputs[0], PieceOrder::Free),
                       make_sort(std::move(spec), context_), profile);
  }
  profile.details.set({"strategy", "streaming"});
  Pipeline rows = open(*node.inputs[0], PieceOrder::Kept);
  rows.add(
      {make_project_transform(spec.carried, context_.lanes()), &profile_.add("project", node)});
  const Stream input = stream(std::move(rows), profile);
  return Pipeline::from(
      {make_presorted_sort(input.batches, sort.presorted, std::move(spec), context_), &profile},
      {input.feeder});
}

}  // namespace riffle
