// Steps that several clauses build.

#include <utility>

#include "plan/bind/binding.h"

namespace riffle::binding {

Plan one_row(Binding& binding) {
  return make_scan(snapshot_of_rows("one row", {}, {{.rows = 1}}), binding.context.ids);
}

Plan project(Plan input, std::span<const NamedExpr> columns, Binding& binding) {
  Exprs exprs;
  std::vector<PlanColumn> output;
  for (const auto& [name, expr] : columns) {
    exprs.push_back(expr);
    output.push_back(binding.context.ids.make(name, expr->type));
    binding.extents.define(output.back().id, expr);
  }
  return make_project(std::move(input), std::move(exprs), std::move(output));
}

Plan distinct(Plan input, Binding& binding) {
  Aggregate aggregate;
  for (const PlanColumn& column : input->output) {
    aggregate.keys.push_back(
        {binding.context.ids.make(column.name, column.type), column.reference()});
    binding.extents.define(aggregate.keys.back().column.id, aggregate.keys.back().as);
  }
  return make_aggregate(std::move(input), std::move(aggregate));
}

Plan number_rows(Plan input, Exprs partition, std::vector<OrderKey> order, Binding& binding) {
  WindowCall call = make_window_call("row_number", {}, {}, order, binding.context.exprs);
  Window window{.partition = std::move(partition), .order = std::move(order)};
  PlanColumn number = binding.context.ids.make("row_number", call.type);
  window.calls.push_back({std::move(number), std::move(call)});
  return make_window(std::move(input), std::move(window));
}

}  // namespace riffle::binding
