#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open(const Join& /*join*/, const PlanNode& /*node*/, PieceOrder /*order*/) {
  throw user_error("join is not supported yet");
}

}  // namespace riffle
