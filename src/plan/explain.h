#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace riffle {

/// The plan as an indented tree, with the result at the top. `remarks` gives more lines for a node.
std::vector<std::string> explain(
    const Plan& plan, const std::function<std::vector<std::string>(const PlanNode&)>& remarks = {});

}  // namespace riffle
