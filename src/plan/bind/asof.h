#pragma once

#include "base/error.h"
#include "plan/plan.h"

namespace riffle::binding {

/// Takes the condition of an ASOF join apart into its keys, its inequality, and what only selects
/// rows of one side. Errors are placed at `span`.
Plan make_asof_join(Plan left, Plan right, Join join, SourceSpan span, const ExprContext& context);

}  // namespace riffle::binding
