#include <utility>

#include "exec/compile/compiler.h"
#include "exec/layout.h"
#include "exec/operators/transforms.h"

namespace riffle {

Pipeline Compiler::open(const UnionAll& all, const PlanNode& node, PieceOrder order) {
  OperatorProfile& profile = profile_.add("union", node);
  Pipeline whole;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Layout input(node.inputs[i]->output);
    Exprs exprs;
    for (const ExprPtr& expr : all.exprs[i]) exprs.push_back(input.resolve(expr));
    Pipeline part = open(*node.inputs[i], order);
    part.add({make_project_transform(std::move(exprs), context_.lanes()), &profile});
    whole.append(std::move(part));
  }
  return whole;
}

}  // namespace riffle
