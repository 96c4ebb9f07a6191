#pragma once

#include "columns/column.h"

namespace riffle {

/// A flat column of strings as codes into its distinct values, if its first rows show many repeats.
/// Any other column is returned as it is.
Column coded_if_repetitive(const Column& column);

}  // namespace riffle
