#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open(const Window& /*window*/, const PlanNode& /*node*/, PieceOrder /*order*/) {
  throw user_error("window is not supported yet");
}

}  // namespace riffle
