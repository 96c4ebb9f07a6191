#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open(const Exchange&, const PlanNode&, PieceOrder) { throw internal_error("exchange: not built yet"); }

}  // namespace riffle
