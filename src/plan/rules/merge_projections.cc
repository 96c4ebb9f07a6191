#include <algorithm>
#include <unordered_map>
#include <utility>

#include "plan/descent.h"
#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

void count_uses(const Expr& expr, std::unordered_map<ColumnId, size_t>& uses) {
  if (expr.kind == ExprKind::Column) ++uses[expr.column];
  for (const ExprPtr& arg : expr.args) count_uses(*arg, uses);
}

/// A projection, joined with the one below it if that computes nothing twice.
Plan merged(PlanNode node) {
  const Plan input = node.inputs[0];
  const auto* inner = input->as<Project>();
  if (inner == nullptr) return make_plan(std::move(node));
  Exprs exprs = node.as<Project>()->exprs;
  std::unordered_map<ColumnId, size_t> uses;
  for (const ExprPtr& expr : exprs) count_uses(*expr, uses);
  for (size_t i = 0; i < inner->exprs.size(); ++i) {
    if (inner->exprs[i]->nodes > 1 && uses[input->output[i].id] > 1) {
      return make_plan(std::move(node));
    }
  }
  const Descent descent(*input, 0);
  for (ExprPtr& expr : exprs) {
    expr = descent.below(expr);
    if (!expr) return make_plan(std::move(node));
  }
  return make_project(input->inputs[0], std::move(exprs), std::move(node.output));
}

/// Gives the columns their new names, and drops those that then repeat.
void rename(std::vector<PlanColumn>& columns, const Renames& renames) {
  for (PlanColumn& column : columns) {
    const auto found = renames.find(column.id);
    if (found != renames.end()) column = found->second;
  }
  ColumnSet seen;
  std::erase_if(columns, [&](const PlanColumn& column) { return !seen.insert(column.id).second; });
}

}  // namespace

Plan merge_projections(const Plan& plan, RuleContext& /*context*/) {
  Renames renames;
  const Plan bare = rewrite_nodes(plan, [&](PlanNode node) {
    for (ExprPtr* expr : node.exprs()) *expr = renamed(*expr, renames);
    const auto* project = node.as<Project>();
    if (project == nullptr) {
      if (passes_columns(node) && !renames.empty()) rename(node.output, renames);
      return make_plan(std::move(node));
    }
    const auto is_column = [](const ExprPtr& expr) { return expr->kind == ExprKind::Column; };
    if (!std::ranges::all_of(project->exprs, is_column)) {
      for (const PlanColumn& column : node.output) renames.erase(column.id);
      return merged(std::move(node));
    }
    for (size_t i = 0; i < node.output.size(); ++i) {
      const Expr& source = *project->exprs[i];
      renames[node.output[i].id] = {.id = source.column, .name = source.name, .type = source.type};
    }
    rename(node.output, renames);
    return with_output(node.inputs[0], std::move(node.output));
  });

  const auto is_renamed = [&](const PlanColumn& column) { return renames.contains(column.id); };
  if (std::ranges::none_of(plan->output, is_renamed)) return with_output(bare, plan->output);
  Exprs exprs;
  exprs.reserve(plan->output.size());
  for (const PlanColumn& column : plan->output) {
    exprs.push_back((is_renamed(column) ? renames.at(column.id) : column).reference());
  }
  return merged(*make_project(bare, std::move(exprs), plan->output));
}

}  // namespace riffle
