#pragma once

#include <vector>

#include "plan/plan.h"

namespace riffle {

/// In a COPY, the tasks of this stage write files and send no rows. Its output is materialized, so
/// each can be run again by itself, and stage 0 ends only once all have succeeded.
inline constexpr StageId writing_stage = 1;

/// What a COPY needs of the way that its rows are spread over the writing tasks. The files of a
/// folder are published in the order of those tasks.
struct Writers {
  /// Otherwise there is one file, and so one task.
  bool has_many_files = false;
  /// Whether the query sorts anything. If not, an order that its plan happens to have need not
  /// last.
  bool is_sorted = false;
  /// Positions in the query's output.
  std::vector<size_t> partition_columns;
};

/// For a plan as it was bound.
bool has_sort(const Plan& plan);

}  // namespace riffle
