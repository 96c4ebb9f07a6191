#include "plan/descent.h"

#include "base/overloaded.h"
#include "plan/joins.h"
#include "plan/predicates.h"

namespace riffle {
namespace {

/// Each projection can multiply the size of an expression, so its growth needs an end.
constexpr size_t most_nodes = 10'000;

}  // namespace

Descent::Descent(const PlanNode& node, size_t input) {
  const auto pass_all = [&] {
    for (const PlanColumn& column : node.inputs[input]->output) sources_[column.id] = nullptr;
  };
  const auto define = [&](const Exprs& exprs) {
    for (size_t i = 0; i < exprs.size(); ++i) sources_[node.output[i].id] = exprs[i];
  };
  const Overloaded by_step{[&](const Project& project) { define(project.exprs); },
                           [&](const UnionAll& all) { define(all.exprs[input]); },
                           [&](const Aggregate& aggregate) {
                             // Without keys it gives a row even for no input.
                             is_closed_ = aggregate.keys.empty();
                             for (const auto& [column, as] : aggregate.keys) {
                               if (equal_means_same(column.type)) sources_[column.id] = as;
                             }
                           },
                           [&](const Window& window) {
                             for (const ExprPtr& key : window.partition) {
                               if (key->kind != ExprKind::Column || !equal_means_same(key->type))
                                 continue;
                               sources_[key->column] = nullptr;
                             }
                           },
                           [&](const Join& join) {
                             // Dropping a match would turn its partner into a padded row.
                             is_closed_ = pads_with_nulls(join.kind, input) ||
                                          !emits_columns(join.kind, input);
                             for (const ColumnId id : separable_columns(node, input)) {
                               sources_[id] = nullptr;
                             }
                           },
                           [&](const auto&) {
                             // Dropping rows below a limit would change which rows it keeps.
                             is_closed_ = !node.window().value_or(RowWindow()).keeps_all();
                             pass_all();
                           }};
  std::visit(by_step, node.step);
}

ExprPtr Descent::below(const ExprPtr& expr) const {
  if (is_closed_) return nullptr;
  bool is_possible = true;
  size_t added = 0;
  const ExprPtr result = rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (!is_possible) return part;
    if (part->kind != ExprKind::Column) return nullptr;
    const auto found = sources_.find(part->column);
    is_possible = found != sources_.end();
    if (!is_possible || !found->second) return part;
    const ExprPtr& source = found->second;
    added += source->nodes - 1;
    is_possible = source->nodes == 1 || (expr->nodes + added <= most_nodes &&
                                         expr->depth + source->depth <= max_expr_depth);
    is_possible = is_possible && !is_volatile(*source);
    return is_possible ? source : part;
  });
  if (!is_possible) return nullptr;
  return result == expr ? expr : folded(result);
}

ExprPtr with_keys_of(const Join& join, size_t side, const ExprPtr& expr) {
  if (keeps_unmatched(join.kind, 0) || keeps_unmatched(join.kind, 1)) return expr;
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    // Equal values sort alike, but a function may tell them apart.
    if (part != expr && !equal_means_same(part->type)) return nullptr;
    for (const Join::Key& key : join.keys) {
      if (equivalent(*side_of(key, 1 - side), *part)) return side_of(key, side);
    }
    return nullptr;
  });
}

}  // namespace riffle
