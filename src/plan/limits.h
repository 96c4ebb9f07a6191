#pragma once

#include "plan/plan.h"

namespace riffle {

/// `window` of the rows of `plan`, with the limit moved as far down as it can go.
Plan limited(const Plan& plan, const RowWindow& window);

}  // namespace riffle
