#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open(const Aggregate& /*aggregate*/, const PlanNode& /*node*/,
                        PieceOrder /*order*/) {
  throw user_error("aggregate is not supported yet");
}

}  // namespace riffle
