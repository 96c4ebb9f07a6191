#include <utility>

#include "exec/compile/carried.h"
#include "exec/compile/compiler.h"
#include "exec/operators/top_n.h"

namespace riffle {

Pipeline Compiler::open(const Sort& sort, const PlanNode& node, PieceOrder /*order*/) {
  Carried carried(node.inputs[0]->output);
  std::vector<size_t> output;
  output.reserve(node.output.size());
  for (const PlanColumn& column : node.output)
    output.push_back(carried.position(column.reference()));
  Ordering ordering;
  for (const OrderKey& key : sort.keys)
    ordering.push_back({carried.position(key.expr), key.direction});

  const auto cut_off = publish(sort.cut_off, ordering);
  const auto merge = std::make_shared<Frontier>(ordering, std::move(output), cut_off, context_);
  std::shared_ptr<Sink> sink;
  if (sort.window.limit) {
    sink = std::make_shared<TopN>(carried.exprs(), ordering, sort.window, cut_off, merge, context_);
  } else {
    sink = std::make_shared<Sorter>(carried.exprs(), ordering, sort.window, merge, context_);
  }
  OperatorProfile& profile = profile_.add(sort.window.limit ? "top_n" : "sort", node);
  profile.emits_all_rows = !sort.window.limit;
  return Pipeline::from({merge, &profile},
                        {run_into(*node.inputs[0], {sink, &profile}, PieceOrder::Free)});
}

}  // namespace riffle
