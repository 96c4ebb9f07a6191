// An ordered aggregate streams, whatever its calls. The exception is one under num_groups_limit,
// which hashes and then sorts, so that a query with too many groups fails before it has given any.

#include <algorithm>
#include <utility>

#include "exec/aggregate/phases.h"
#include "exec/aggregate/routes.h"
#include "exec/aggregate/streaming.h"
#include "exec/compile/compiler.h"
#include "exec/operators/sorts.h"
#include "exec/operators/transforms.h"
#include "exec/positions.h"
#include "plan/rewriting.h"

namespace riffle {
namespace {

/// What a streaming aggregate is sent: its ordered keys, and the columns that all else reads.
struct StreamedInput {
  explicit StreamedInput(PlanNode node) : input(node.inputs[0]->output) {
    auto& step = std::get<Aggregate>(node.step);
    for (auto& key : std::span(step.keys).first(step.ordered.size())) {
      add(key.column.id, std::exchange(key.as, key.column.reference()));
    }
    const ColumnSet read = columns_read(node);
    for (const PlanColumn& column : node.inputs[0]->output) {
      if (read.contains(column.id)) add(column.id, column.reference());
    }
    aggregate = std::move(step);
  }

  void add(ColumnId id, const ExprPtr& expr) {
    layout.add(id);
    exprs.push_back(input.resolve(expr));
  }

  Layout input;
  Exprs exprs;
  Layout layout;
  /// The same aggregate, over `layout`.
  Aggregate aggregate;
};

/// Whether the aggregate combines the groups that the tasks of another stage have made.
bool merges_partials(const Aggregate& aggregate, const PlanNode& input) {
  const auto is_final = [](const auto& call) {
    return call.as.function->phase == AggregatePhase::Final;
  };
  return input.as<Exchange>() != nullptr && !aggregate.keys.empty() && !aggregate.is_partial &&
         std::ranges::all_of(aggregate.calls, is_final);
}

Pipeline after(size_t earlier, Profiled<Source> source) {
  Pipeline pipeline = Pipeline::from(std::move(source), {earlier});
  pipeline.prerequisites = {earlier};
  return pipeline;
}

}  // namespace

Pipeline Compiler::open(const Aggregate& aggregate, const PlanNode& node, PieceOrder /*order*/) {
  std::vector<PlanColumn> defined;
  defined.reserve(aggregate.keys.size() + aggregate.calls.size());
  for (const auto& key : aggregate.keys) defined.push_back(key.column);
  for (const auto& call : aggregate.calls) defined.push_back(call.column);
  std::vector<size_t> output = Layout(defined).positions(node.output);
  if (aggregate.ordered.empty()) return open_hashed(aggregate, node, std::move(output));

  if (context_.settings.num_groups_limit) {
    SortSpec spec{.ordering = ordering_of_groups(aggregate), .output = std::move(output)};
    for (const PlanColumn& column : defined) {
      spec.carried.push_back(column_at(spec.carried.size(), column.type));
    }
    Pipeline groups = open_hashed(aggregate, node, first_positions(defined.size()));
    return run_through(std::move(groups), make_sort(std::move(spec), context_),
                       profile_.add("sort", node));
  }

  OperatorProfile& profile = profile_.add("aggregate", node);
  profile.details.set({"strategy", "streaming"});
  StreamedInput sent(node);
  Pipeline rows = open(*node.inputs[0], PieceOrder::Kept);
  rows.add({make_project_transform(std::move(sent.exprs), context_.lanes()),
            &profile_.add("project", node)});
  const Stream input = stream(std::move(rows), profile);
  const auto groups =
      make_streaming_aggregate(input.batches, std::move(sent.layout), std::move(sent.aggregate),
                               std::move(output), context_);
  return Pipeline::from({groups, &profile}, {input.feeder});
}

Pipeline Compiler::open_hashed(const Aggregate& aggregate, const PlanNode& node,
                               std::vector<size_t> output) {
  Routes routes(aggregate, Layout(node.inputs[0]->output), context_);
  routes.plain.has_few_repeats = merges_partials(aggregate, *node.inputs[0]);
  const Blocking hashed = routes.hashed(output, context_);
  OperatorProfile& profile = profile_.add("aggregate", node);
  size_t earlier = run_into(*node.inputs[0], {hashed.input, &profile},
                            routes.plain.reads_places ? PieceOrder::Kept : PieceOrder::Free);
  for (const Blocking::Pass& pass : hashed.passes) {
    OperatorProfile& distinct = profile_.add("distinct", node);
    Pipeline pipeline = after(earlier, {pass.source, &distinct});
    pipeline.sink = {pass.sink, &distinct};
    earlier = add(std::move(pipeline));
  }

  const std::shared_ptr<PartialStore>& store = routes.plain.store;
  if (!store->grouping().limit) return after(earlier, {hashed.output, &profile});
  const auto counted = std::make_shared<PartialStore>(store->grouping(), context_);
  earlier = add(after(earlier, {make_counting_phase(store, counted, context_), &profile}));
  return after(earlier, {make_final_phase(counted, std::move(output), context_), &profile});
}

}  // namespace riffle
