#pragma once

// How the rows of a node are spread over the tasks of its stage, and whether that is what the steps
// of the stage require.

#include <optional>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace riffle {

struct Spread {
  /// Each task has the rows of some partitions, which their keys choose.
  struct Partitioned {
    /// For each key, the expressions over the node's output that are known to equal it.
    std::vector<Exprs> keys;
    /// Hashed, if there are none. Only the direction of their key counts.
    std::optional<KeyRanges> ranges;
    uint32_t partitions = 0;
    /// The partitions that each task has rows of, ascending.
    std::vector<std::vector<uint32_t>> held;
    /// Whether the rows of some partition are divided among tasks.
    bool is_split = false;
  };

  std::optional<Partitioned> partitioned;
  /// Whether every task has all rows, and whether some row is at several tasks.
  bool is_whole = false;
  bool has_copies = false;
  /// Whether one task's rows after another's are in the order in which a single task would give
  /// them.
  bool is_in_turn = false;
  /// The first requirement that is not met, at the node or below it in the stage.
  std::string fault;
};

Spread spread_of(const PlanNode& node, uint32_t tasks);

/// For each key of `rows`, which of the join's keys it is on that side. Nothing if one is none.
std::optional<std::vector<size_t>> join_keys_of(const Spread& rows, const Join& join, size_t side);

/// Whether the join is right if each task has a share of the `divided` side, and all rows of the
/// other side that could match it.
bool may_divide(const Join& join, size_t divided);

}  // namespace riffle
