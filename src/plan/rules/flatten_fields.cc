#include <algorithm>
#include <utility>

#include "plan/rewriting.h"
#include "plan/rules/rules.h"

namespace riffle {
namespace {

/// A chain of struct fields that starts at a column.
struct FieldChain {
  ColumnId column = 0;
  ColumnPath fields;
};

std::optional<FieldChain> chain_of(const Expr& expr) {
  if (expr.kind == ExprKind::Column) return FieldChain{.column = expr.column};
  const std::optional<size_t> field = struct_field_of(expr);
  if (!field) return std::nullopt;
  std::optional<FieldChain> chain = chain_of(*expr.args[0]);
  if (chain) chain->fields.push_back(expr.args[0]->type.fields()[*field].name);
  return chain;
}

/// The column that holds `expr`, after making `node` or its input read it. Null if it is no field
/// of a stored column.
ExprPtr read_field(const Expr& expr, PlanNode& node, ColumnIds& ids) {
  const std::optional<FieldChain> chain = chain_of(expr);
  if (!chain || chain->fields.empty()) return nullptr;
  const auto read = [&](Scan& scan, std::optional<ColumnId> source) {
    const auto is_source = [&](const StoredColumn& stored) { return stored.column.id == source; };
    ColumnPath path = std::ranges::find_if(scan.columns, is_source)->path;
    path.insert(path.end(), chain->fields.begin(), chain->fields.end());
    return read_stored(scan, path, expr.type, ids);
  };
  if (auto* scan = std::get_if<Scan>(&node.step)) return read(*scan, chain->column).reference();
  Plan& source = node.inputs[input_with(chain->column, node).value()];
  const std::optional<Widened> input = carry_from_scan(source, chain->column, read);
  if (!input) return nullptr;
  source = input->plan;
  return input->column.reference();
}

}  // namespace

Plan flatten_fields(const Plan& plan, RuleContext& context) {
  return rewrite_nodes(plan, [&](PlanNode node) {
    for (ExprPtr* expr : node.exprs()) {
      *expr =
          rewrite(*expr, [&](const ExprPtr& part) { return read_field(*part, node, context.ids); });
    }
    return make_plan(std::move(node));
  });
}

}  // namespace riffle
