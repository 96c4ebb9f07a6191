#include <utility>

#include "exec/compile/compiler.h"

namespace riffle {

Pipeline Compiler::open_merge_join(const PlanNode&) { throw internal_error("merge join: not built yet"); }

}  // namespace riffle
