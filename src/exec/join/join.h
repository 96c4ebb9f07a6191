#pragma once

#include <memory>
#include <vector>

#include "exec/join/join_filter.h"
#include "exec/join/probe_gate.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "plan/plan.h"

namespace riffle {

/// The parts of one join. Each may start only when the one before it has ended.
struct JoinOperators {
  /// Takes the right input.
  std::shared_ptr<Sink> collect;
  /// Builds the table and the filters, and gives no piece.
  std::shared_ptr<Source> build;
  /// Takes the left input, and keeps its order unless the join spills.
  std::shared_ptr<Transform> probe;
  /// Gives the right rows that depend on all left rows, or the whole output if the join spilled.
  std::shared_ptr<Source> finish;
  /// For the work below the left input. Null if left rows are emitted even without a match.
  std::shared_ptr<ProbeGate> gate;
  /// Whether it looks rows up by their keys.
  bool has_keys = false;
};

/// `filters` has an entry for each key, which may be null. The context and profile must
/// outlive the operators.
JoinOperators make_join_operators(const PlanNode& node,
                                  std::vector<std::shared_ptr<JoinFilter>> filters,
                                  QueryContext& context, OperatorProfile& profile);

}  // namespace riffle
