#include "exec/operators/unnest.h"

#include <utility>

#include "exec/compile/compiler.h"
#include "exec/layout.h"

namespace riffle {

Pipeline Compiler::open(const Unnest& unnest, const PlanNode& node, PieceOrder order) {
  Layout layout(node.inputs[0]->output);
  Exprs lists;
  for (const Defined<ExprPtr>& list : unnest.lists) {
    lists.push_back(layout.resolve(list.as));
    layout.add(list.column.id);
  }
  Pipeline pipeline = open(*node.inputs[0], order);
  pipeline.add({make_unnest_transform(std::move(lists), layout.positions(node.output), context_),
                &profile_.add("unnest", node)});
  return pipeline;
}

}  // namespace riffle
