#include "plan/checker.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "plan/joins.h"
#include "plan/row_order.h"

namespace riffle {
namespace {

/// The columns that one place in a plan can read.
class Provided {
 public:
  Provided() = default;
  explicit Provided(std::span<const PlanColumn> columns) { add(columns); }

  void add(std::span<const PlanColumn> columns) {
    for (const PlanColumn& column : columns) {
      if (types_.emplace(column.id, &column.type).second) continue;
      throw internal_error("a step of the plan has the column \"{}\" twice", column.name);
    }
  }

  void require(ColumnId id, const std::string& name, const Type& type) const {
    const auto found = types_.find(id);
    if (found == types_.end()) throw internal_error("a step of the plan lacks \"{}\"", name);
    if (*found->second == type) return;
    throw internal_error("the plan reads \"{}\" as {}, but it is {}", name, type.name(),
                         found->second->name());
  }

  void require(const Expr& expr) const {
    if (expr.kind == ExprKind::Column) require(expr.column, expr.name, expr.type);
    for (const ExprPtr& arg : expr.args) require(*arg);
  }

 private:
  std::unordered_map<ColumnId, const Type*> types_;
};

void check_computed(const Exprs& exprs, const PlanNode& input, std::span<const PlanColumn> output) {
  const Provided provided(input.output);
  for (const ExprPtr& expr : exprs) provided.require(*expr);
  const auto fits = [](const ExprPtr& expr, const PlanColumn& column) {
    return expr->type == column.type;
  };
  if (std::ranges::equal(exprs, output, fits)) return;
  throw internal_error("the expressions of a step of the plan do not fit its columns");
}

void check_join(const Join& join, const PlanNode& node) {
  if (join.is_lateral) throw internal_error("the plan still has a correlated subquery");
  const Provided left(node.inputs[0]->output);
  const Provided right(node.inputs[1]->output);
  for (const Join::Key& key : join.keys) {
    left.require(*key.left);
    right.require(*key.right);
    if (key.left->type == key.right->type) continue;
    throw internal_error("a join compares {} with {}", key.left->type.name(),
                         key.right->type.name());
  }
}

void check_step(const PlanNode& checked) {
  if (const auto* project = checked.as<Project>()) {
    return check_computed(project->exprs, *checked.inputs[0], checked.output);
  }
  if (const auto* all = checked.as<UnionAll>()) {
    for (size_t i = 0; i < checked.inputs.size(); ++i) {
      check_computed(all->exprs.at(i), *checked.inputs[i], checked.output);
    }
    return;
  }
  if (checked.as<Exchange>() != nullptr && checked.inputs.empty()) {
    // Its keys are over the columns of a stage that is elsewhere.
    return Provided().add(checked.output);
  }
  PlanNode node = checked;
  const auto* join = node.as<Join>();
  if (join != nullptr) check_join(*join, node);

  Provided readable;
  Provided emitted;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    readable.add(node.inputs[i]->output);
    if (join != nullptr ? emits_columns(join->kind, i) : passes_columns(node)) {
      emitted.add(node.inputs[i]->output);
    }
  }
  for (const PlanColumn* column : columns_defined(node)) emitted.add({column, 1});
  for (const ExprPtr* expr : node.exprs())
    (node.inputs.empty() ? emitted : readable).require(**expr);
  if (const auto* fetch = node.as<Fetch>()) {
    readable.require(fetch->address, "#address", TypeId::UInt64);
  }
  for (const PlanColumn& column : node.output) emitted.require(column.id, column.name, column.type);
}

void check_order(const PlanNode& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const OrderKeys keys = assumed_order(node, i);
    const size_t known = ordering_of(*node.inputs[i], keys).keys;
    if (known == keys.size()) continue;
    throw internal_error("a step of the plan needs rows ordered by {}, and may not get them",
                         to_sql(*keys[known].expr));
  }
}

void check_steps(const PlanNode& node, std::unordered_set<const PlanNode*>& seen) {
  if (!seen.insert(&node).second) return;
  check_step(node);
  check_order(node);
  for (const Plan& input : node.inputs) check_steps(*input, seen);
}

}  // namespace

void check_plan(const PlanNode& plan, std::span<const PlanColumn> output) {
  const auto is_same = [](const PlanColumn& a, const PlanColumn& b) {
    return a.name == b.name && a.type == b.type;
  };
  if (!std::ranges::equal(plan.output, output, is_same)) {
    throw internal_error("planning changed the columns of the result");
  }
  std::unordered_set<const PlanNode*> seen;
  check_steps(plan, seen);
}

}  // namespace riffle
