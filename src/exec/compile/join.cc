#include "exec/join/join.h"

#include <algorithm>
#include <span>
#include <utility>

#include "exec/compile/carried.h"
#include "exec/compile/compiler.h"
#include "exec/operators/sorted_source.h"
#include "exec/operators/transforms.h"

namespace riffle {
namespace {

/// The join `node`, with the left columns that `keys` read at the end of its output.
PlanNode with_columns_of(std::span<const OrderKey> keys, PlanNode node) {
  const std::vector<PlanColumn>& left = node.inputs[0]->output;
  for (const OrderKey& key : keys) {
    for (const ColumnId id : columns_of(*key.expr)) {
      if (std::ranges::find(node.output, id, &PlanColumn::id) != node.output.end()) continue;
      node.output.push_back(left[Layout(left).position(id)]);
    }
  }
  return node;
}

/// The `output` of `rows`, which have `columns`, in the order of `keys`.
std::shared_ptr<Source> sorted(std::shared_ptr<Source> rows, std::span<const PlanColumn> columns,
                               std::span<const OrderKey> keys, std::span<const PlanColumn> output,
                               QueryContext& context) {
  Carried carried(columns);
  std::vector<size_t> positions;
  for (const PlanColumn& column : output) positions.push_back(carried.position(column.reference()));
  Ordering ordering;
  for (const OrderKey& key : keys) ordering.push_back({carried.position(key.expr), key.direction});
  return make_sorted_source(std::move(rows), carried.exprs(), ordering, std::move(positions),
                            context);
}

std::shared_ptr<Transform> selection(std::span<const PlanColumn> columns,
                                     std::span<const PlanColumn> output, size_t lanes) {
  const Layout layout(columns);
  Exprs exprs;
  for (const PlanColumn& column : output) exprs.push_back(layout.resolve(column.reference()));
  return make_project_transform(std::move(exprs), lanes);
}

/// Whether a scan at or below `node` takes the filter. One in another stage does not.
bool follows(const PlanNode& node, JoinFilterId filter) {
  if (const auto* scan = node.as<Scan>()) {
    return std::ranges::count(scan->joined, filter, &Scan::Joined::filter) > 0;
  }
  return std::ranges::any_of(node.inputs,
                             [&](const Plan& input) { return follows(*input, filter); });
}

}  // namespace

Pipeline Compiler::open(const Join& join, const PlanNode& node, PieceOrder order) {
  if (join.is_lateral) throw internal_error("a lateral join was not decorrelated");
  if (join.merged) return open_merge_join(node);
  std::vector<std::shared_ptr<JoinFilter>> filters;
  filters.reserve(join.keys.size());
  for (const Join::Key& key : join.keys) {
    const bool is_wanted = key.filter && follows(*node.inputs[0], *key.filter);
    filters.push_back(is_wanted ? std::make_shared<JoinFilter>() : nullptr);
  }
  OperatorProfile& profile = profile_.add("hash_join", node);
  // A join that spills loses the order of its left input, and needs the keys to restore it.
  std::span<const OrderKey> kept_order;
  if (order == PieceOrder::Kept) kept_order = join.kept_order;
  const PlanNode keyed = with_columns_of(kept_order, node);
  JoinOperators operators = make_join_operators(keyed, filters, context_, profile);
  if (!kept_order.empty()) {
    operators.finish = sorted(operators.finish, keyed.output, kept_order, node.output, context_);
  }
  if (!operators.has_keys) profile.type = "nested_loop_join";

  const size_t collected =
      run_into(*node.inputs[1], {operators.collect, &profile}, PieceOrder::Free);
  Pipeline build = Pipeline::from({operators.build, &profile}, {collected});
  build.prerequisites = {collected};
  const size_t built = add(std::move(build));

  // Only the scans below the left input see the filters. They can wait for them without a deadlock,
  // since the build depends on no pipeline that is added after it.
  for (size_t i = 0; i < filters.size(); ++i) {
    if (filters[i]) join_filters_[*join.keys[i].filter] = {.filter = filters[i], .built_by = built};
  }
  Pipeline pipeline = open(*node.inputs[0], order);
  std::erase_if(join_filters_, [&](const auto& entry) { return entry.second.built_by == built; });

  if (operators.gate) {
    for (Pipeline& below : std::span(pipelines_).subspan(built + 1)) operators.gate->guard(below);
    operators.gate->guard(pipeline);
  }

  pipeline.add({operators.probe, &profile});
  if (keyed.output.size() > node.output.size()) {
    pipeline.add(
        {selection(keyed.output, node.output, context_.lanes()), &profile_.add("project", node)});
  }
  pipeline.legs.push_back({.source = {operators.finish, &profile}});
  pipeline.feeders.push_back(built);
  pipeline.prerequisites.push_back(built);
  return pipeline;
}

}  // namespace riffle
