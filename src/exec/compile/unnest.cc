#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open(const Unnest& /*unnest*/, const PlanNode& /*node*/, PieceOrder /*order*/) {
  throw user_error("unnest is not supported yet");
}

}  // namespace riffle
