#pragma once

#include "columns/column.h"
#include "columns/kernels.h"

namespace riffle {

/// The comparison that gives the same answers with its sides exchanged.
Comparison mirrored(Comparison comparison);

/// Compares two columns of one type and size, row by row. The result is flat, and NULL where
/// either side is.
Column compare_columns(Comparison comparison, const Column& left, const Column& right);

}  // namespace riffle
