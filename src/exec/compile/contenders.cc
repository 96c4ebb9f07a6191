#include <utility>

#include "exec/compile/compiler.h"
#include "expr/build.h"

namespace riffle {

Pipeline Compiler::open(const Contenders&, const PlanNode& node, PieceOrder order) { return open(Filter{make_constant(Value::boolean(true))}, node, order); }

}  // namespace riffle
