#pragma once

#include <memory>
#include <vector>

#include "columns/cut_off.h"
#include "exec/contenders/group_cut_offs.h"
#include "exec/contenders/leaders.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"

namespace riffle {

/// A Contenders step, over the positions of its input's columns.
struct ContendersSpec {
  Exprs partition;
  std::vector<Type> partition_types;
  Exprs keys;
  Contest contest;
  std::vector<size_t> output;
  /// Set if there is no partition.
  std::shared_ptr<CutOff> cut_off;
  /// Set if there is one, and a scan follows the cut-offs.
  std::shared_ptr<GroupCutOffs> group_cut_offs;
};

/// Keeps the order of the rows that it passes.
std::shared_ptr<Transform> make_contenders_transform(ContendersSpec spec, QueryContext& context,
                                                     OperatorProfile& profile);

}  // namespace riffle
