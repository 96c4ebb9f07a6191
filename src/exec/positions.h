#pragma once

#include <numeric>
#include <vector>

#include "expr/build.h"

namespace riffle {

/// 0, 1, 2 and so on.
inline std::vector<size_t> first_positions(size_t count) {
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), size_t{0});
  return positions;
}

/// Reads a column of a batch, as an Evaluator takes it.
inline ExprPtr column_at(size_t position, const Type& type) {
  return make_column(static_cast<ColumnId>(position), type, "");
}

}  // namespace riffle
