#pragma once

#include <functional>
#include <optional>

#include "plan/estimates.h"

namespace riffle {

using DomainOf = std::function<Domain(const Expr&)>;

/// Where a number, date or time lies on a line. Nothing for other values.
std::optional<double> position_on_line(const Value& value);

/// A guess at the share of rows for which all `conjuncts` are true.
double selectivity_of(const Exprs& conjuncts, const DomainOf& domain_of);

}  // namespace riffle
