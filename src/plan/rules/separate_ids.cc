#include <unordered_set>
#include <utility>

#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

class Separator {
 public:
  explicit Separator(ColumnIds& ids) : ids_(ids) {}

  Plan separate(const Plan& plan) {
    PlanNode node = *plan;
    std::vector<Renames> of_input;
    for (Plan& input : node.inputs) {
      const Plan before = std::exchange(input, separate(input));
      Renames& renames = of_input.emplace_back();
      for (size_t i = 0; i < input->output.size(); ++i) {
        if (input->output[i].id != before->output[i].id) {
          renames.emplace(before->output[i].id, input->output[i]);
        }
      }
    }
    const Renames defined = define(node);
    if (auto* all = std::get_if<UnionAll>(&node.step)) {
      for (size_t i = 0; i < of_input.size(); ++i) {
        for (ExprPtr& expr : all->exprs[i]) expr = renamed(expr, of_input[i]);
      }
      return make_plan(std::move(node));
    }
    Renames read = node.inputs.empty() ? defined : Renames();
    for (Renames& renames : of_input) read.merge(renames);
    for (ExprPtr* expr : node.exprs()) *expr = renamed(*expr, read);
    if (node.as<Project>() != nullptr) return make_plan(std::move(node));

    if (!passes_columns(node)) read.clear();
    for (const auto& [id, column] : defined) read[id] = column;
    for (PlanColumn& column : node.output) {
      const auto found = read.find(column.id);
      if (found != read.end()) column.id = found->second.id;
    }
    return make_plan(std::move(node));
  }

 private:
  /// Gives new ids to those of the node's own columns whose ids are taken.
  Renames define(PlanNode& node) {
    Renames renames;
    for (PlanColumn* column : columns_defined(node)) {
      const ColumnId id = column->id;
      if (taken_.insert(id).second) continue;
      *column = ids_.make(column->name, column->type);
      renames.emplace(id, *column);
    }
    return renames;
  }

  ColumnIds& ids_;
  std::unordered_set<ColumnId> taken_;
};

}  // namespace

Plan separate_ids(const Plan& plan, RuleContext& context) {
  return Separator(context.ids).separate(plan);
}

}  // namespace riffle
