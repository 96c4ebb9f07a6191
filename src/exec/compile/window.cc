#include "exec/window/window.h"

#include <algorithm>
#include <utility>

#include "exec/compile/compiler.h"
#include "exec/layout.h"
#include "exec/operators/sort.h"
#include "exec/operators/transforms.h"
#include "expr/build.h"

namespace riffle {
namespace {

/// The expressions that are computed before the sort, each once.
class Carried {
 public:
  explicit Carried(std::span<const PlanColumn> input) : input_(input) {}

  const Exprs& exprs() const { return exprs_; }

  size_t position(const ExprPtr& expr) {
    const ExprPtr resolved = input_.resolve(expr);
    const auto is_same = [&](const ExprPtr& other) { return equivalent(*other, *resolved); };
    const size_t position = std::ranges::find_if(exprs_, is_same) - exprs_.begin();
    if (position == exprs_.size()) exprs_.push_back(resolved);
    return position;
  }

  /// Makes `expr`, which may be null, a constant or a carried column.
  void replace(ExprPtr& expr) {
    if (!expr || expr->kind == ExprKind::Constant) return;
    expr = make_column(static_cast<ColumnId>(position(expr)), expr->type, "");
  }

 private:
  Layout input_;
  Exprs exprs_;
};

WindowCall over_carried(WindowCall window, Carried& carried) {
  AggregateCall& call = window.call;
  if (call.function && !call.function->depends_on_order) call.order.clear();
  const auto replace_guarded = [&](ExprPtr& expr) {
    if (call.filter && can_fail(*expr)) {
      expr = make_case({call.filter, expr, make_constant(Value(expr->type))}, {});
    }
    carried.replace(expr);
  };
  for (ExprPtr& arg : call.args) replace_guarded(arg);
  for (OrderKey& key : call.order) replace_guarded(key.expr);
  carried.replace(call.filter);
  carried.replace(window.frame.start.offset);
  carried.replace(window.frame.end.offset);
  return window;
}

WindowSpec spec_of(const Window& window, std::span<const PlanColumn> output, Carried& carried) {
  WindowSpec spec{.order = window.order};
  for (const ExprPtr& key : window.partition) {
    if (key->kind != ExprKind::Constant) spec.partition.push_back({carried.position(key), {}});
  }
  for (OrderKey& key : spec.order) carried.replace(key.expr);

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
  if (ordering.empty()) {
    sorted = open(*node.inputs[0], PieceOrder::Kept);
    sorted.add({make_project_transform(carried.exprs(), context_.lanes()),
                &profile_.add("project", node)});
  } else {
    std::vector<size_t> all(carried.exprs().size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = i;
    const auto merge = std::make_shared<Frontier>(ordering, std::move(all),
                                                  std::make_shared<CutOff>(ordering), context_);
    const auto sorter =
        std::make_shared<Sorter>(carried.exprs(), ordering, RowWindow{}, merge, context_);
    OperatorProfile& sort = profile_.add("sort", node);
    sort.emits_all_rows = true;
    sorted = Pipeline::from({merge, &sort},
                            {run_into(*node.inputs[0], {sorter, &sort}, PieceOrder::Free)});
  }
  const auto input = std::make_shared<Handoff>(context_);
  sorted.sink = {input, &profile};
  return Pipeline::from({make_window_source(std::move(spec), input, context_), &profile},
                        {add(std::move(sorted))});
}

}  // namespace riffle
