#pragma once

// The three ways to run a Scan node. The node, context and profile must outlive the source.

#include <memory>

#include "columns/cut_off.h"
#include "exec/pipeline.h"
#include "exec/query_context.h"
#include "exec/scan/runtime_filters.h"
#include "plan/plan.h"

namespace riffle {

class GroupCutOffs;

/// Emits rows in the order of their addresses. With `keeps_order`, its pieces are small enough for
/// a queue to put them back in order without holding lanes up.
std::shared_ptr<Source> make_table_scan(const PlanNode& node, const RuntimeFilters& runtime,
                                        bool keeps_order, QueryContext& context,
                                        OperatorProfile& profile);

/// For Scan::BestFirst. It has `group_cut_offs` if it has a partition.
std::shared_ptr<Source> make_best_first_scan(const PlanNode& node, const RuntimeFilters& runtime,
                                             std::shared_ptr<const CutOff> cut_off,
                                             std::shared_ptr<GroupCutOffs> group_cut_offs,
                                             QueryContext& context, OperatorProfile& profile);

/// For Scan::Merged. It adds the rows that go into its merge to `merge`.
std::shared_ptr<Source> make_merged_scan(const PlanNode& node, const RuntimeFilters& runtime,
                                         QueryContext& context, OperatorProfile& profile,
                                         OperatorProfile& merge);

}  // namespace riffle
