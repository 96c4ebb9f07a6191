#include "exec/window/window.h"

#include <algorithm>
#include <utility>

#include "exec/compile/carried.h"
#include "exec/compile/compiler.h"
#include "exec/operators/sorts.h"
#include "exec/operators/transforms.h"
#include "exec/positions.h"
#include "expr/build.h"

namespace riffle {
namespace {

/// Makes `expr`, which may be null, a constant or a carried column.
void carry(ExprPtr& expr, Carried& carried) {
  if (!expr || expr->kind == ExprKind::Constant) return;
  expr = column_at(carried.position(expr), expr->type);
}

WindowCall over_carried(WindowCall window, Carried& carried) {
  AggregateCall& call = window.call;
  if (call.function && !call.function->depends_on_order) call.order.clear();
  const auto carry_guarded = [&](ExprPtr& expr) {
    if (call.filter && can_fail(*expr)) {
      expr = make_case({call.filter, expr, make_constant(Value(expr->type))}, {});
    }
    carry(expr, carried);
  };
  for (ExprPtr& arg : call.args) carry_guarded(arg);
  for (OrderKey& key : call.order) carry_guarded(key.expr);
  carry(call.filter, carried);
  carry(window.frame.start.offset, carried);
  carry(window.frame.end.offset, carried);
  return window;
}

WindowSpec spec_of(const Window& window, std::span<const PlanColumn> output, Carried& carried) {
  WindowSpec spec{.order = window.order, .checks_order = window.is_presorted};
  for (const ExprPtr& key : window.partition) {
    if (key->kind != ExprKind::Constant) spec.partition.push_back({carried.position(key), {}});
  }
  for (OrderKey& key : spec.order) carry(key.expr, carried);

  // The results come after the carried columns, whose number is known only at the end.
  std::vector<size_t> results;
  for (const PlanColumn& column : output) {
    const auto call = std::ranges::find(window.calls, column.id,
                                        [](const auto& defined) { return defined.column.id; });
    if (call == window.calls.end()) {
      spec.output.push_back(carried.position(column.reference()));
      continue;
    }
    results.push_back(spec.output.size());
    spec.output.push_back(spec.calls.size());
    spec.calls.push_back(over_carried(call->as, carried));
  }
  for (const size_t result : results) spec.output[result] += carried.exprs().size();
  return spec;
}

}  // namespace

Pipeline Compiler::open(const Window& window, const PlanNode& node, PieceOrder /*order*/) {
  Carried carried(node.inputs[0]->output);
  WindowSpec spec = spec_of(window, node.output, carried);
  Ordering ordering = spec.partition;
  for (const OrderKey& key : spec.order) {
    if (key.expr->kind == ExprKind::Column) ordering.push_back({key.expr->column, key.direction});
  }

  OperatorProfile& profile = profile_.add("window", node);
  Pipeline sorted;
  if (ordering.empty() || window.is_presorted) {
    sorted = open(*node.inputs[0], PieceOrder::Kept);
    sorted.add({make_project_transform(carried.exprs(), context_.lanes()),
                &profile_.add("project", node)});
  } else {
    const Blocking sorter = make_sort({.carried = carried.exprs(),
                                       .ordering = std::move(ordering),
                                       .output = first_positions(carried.exprs().size())},
                                      context_);
    OperatorProfile& sort = profile_.add("sort", node);
    sort.emits_all_rows = true;
    sorted = run_through(open(*node.inputs[0], PieceOrder::Free), sorter, sort);
  }
  const Stream input = stream(std::move(sorted), profile);
  return Pipeline::from({make_window_source(std::move(spec), input.batches, context_), &profile},
                        {input.feeder});
}

}  // namespace riffle
