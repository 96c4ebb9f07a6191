#pragma once

#include "expr/function.h"

namespace riffle {

/// The window functions that are not aggregates, for the manual. They have no `bind`.
std::span<const Function> window_functions();

}  // namespace riffle
