#include "plan/properties.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "plan/joins.h"
#include "plan/predicates.h"

namespace riffle {
namespace {

/// Each join can add to the unique sets, and few are ever of use.
constexpr size_t most_unique_sets = 4;

/// What a projection calls the columns that it only passes on.
Renames names_above(const PlanNode& project) {
  Renames names;
  const Exprs& exprs = project.as<Project>()->exprs;
  for (size_t i = 0; i < exprs.size(); ++i) {
    if (exprs[i]->kind == ExprKind::Column) names.emplace(exprs[i]->column, project.output[i]);
  }
  return names;
}

bool is_unique_by_keys(const Distribution& rows, std::span<const Join::Key> keys, size_t side) {
  ColumnSet columns;
  for (const Join::Key& key : keys) {
    const Expr& expr = *side_of(key, side);
    if (expr.kind == ExprKind::Column) columns.insert(expr.column);
  }
  return rows.is_unique_by(columns);
}

Distribution distribution_of(const Join& join, const PlanNode& node) {
  using enum JoinKind;
  const JoinKind kind = join.kind;
  if (kind == RightSemi || kind == RightAnti) return distribution_of(*node.inputs[1]);
  if (kind == Semi || kind == Anti || kind == Mark || kind == Single || is_asof(kind)) {
    return distribution_of(*node.inputs[0]);
  }
  const std::array inputs = {distribution_of(*node.inputs[0]), distribution_of(*node.inputs[1])};
  const std::vector<Join::Key> keys = equalities_of(node);
  Distribution result;
  for (size_t side = 0; side < 2; ++side) {
    if (pads_with_nulls(kind, side) || !is_unique_by_keys(inputs[1 - side], keys, 1 - side)) {
      continue;
    }
    std::ranges::copy(inputs[side].unique, std::back_inserter(result.unique));
  }
  result.unique.resize(std::min(result.unique.size(), most_unique_sets));
  return result;
}

Distribution at_most_one_row() { return {.unique = {ColumnSet()}}; }

Distribution projected(const Distribution& input, const Renames& names) {
  Distribution result;
  for (const ColumnSet& set : input.unique) {
    if (!std::ranges::all_of(set, [&](ColumnId id) { return names.contains(id); })) continue;
    ColumnSet& named = result.unique.emplace_back();
    for (const ColumnId id : set) named.insert(names.at(id).id);
  }
  return result;
}

}  // namespace

bool Distribution::is_unique_by(const ColumnSet& columns) const {
  return std::ranges::any_of(
      unique, [&](const ColumnSet& set) { return std::ranges::includes(columns, set); });
}

Distribution distribution_of(const PlanNode& node) {
  if (node.window().value_or(RowWindow()).limit.value_or(2) <= 1) return at_most_one_row();
  const Overloaded by_step{[&](const Scan& scan) {
                             return scan.table->rows() <= 1 ? at_most_one_row() : Distribution();
                           },
                           [&](const Project&) {
                             return projected(distribution_of(*node.inputs[0]), names_above(node));
                           },
                           [](const Aggregate& aggregate) {
                             ColumnSet keys;
                             for (const auto& key : aggregate.keys) keys.insert(key.column.id);
                             return Distribution{.unique = {std::move(keys)}};
                           },
                           [&](const Join& join) { return distribution_of(join, node); },
                           [](const UnionAll&) { return Distribution(); },
                           [](const Unnest&) { return Distribution(); },
                           // What is unique within each task need not be among them all.
                           [](const Exchange&) { return Distribution(); },
                           [&](const auto&) { return distribution_of(*node.inputs[0]); }};
  return std::visit(by_step, node.step);
}

bool matches_at_most_once(const PlanNode& join, size_t side) {
  return is_unique_by_keys(distribution_of(*join.inputs[side]), equalities_of(join), side);
}

std::optional<ColumnId> subject_of(const Expr& predicate) {
  const std::vector<ColumnId> read = columns_of(predicate);
  if (read.size() != 1 || can_fail(predicate) || is_volatile(predicate)) return std::nullopt;
  return read[0];
}

Exprs facts_about(const PlanNode& node, const PlanColumn& column) {
  Exprs facts;
  const auto add_tested = [&](const Exprs& conjuncts) {
    for (const ExprPtr& conjunct : conjuncts) {
      if (subject_of(*conjunct) == column.id) facts.push_back(conjunct);
    }
  };
  const auto inherit = [&](const ExprPtr& source) {
    if (source->kind != ExprKind::Column) return;
    const PlanColumn below{.id = source->column, .name = source->name, .type = source->type};
    for (const ExprPtr& fact : facts_about(*node.inputs[0], below)) {
      facts.push_back(renamed(fact, {{below.id, column}}));
    }
  };
  if (const auto* scan = node.as<Scan>()) {
    add_tested(scan->filters);
  } else if (const auto* project = node.as<Project>()) {
    inherit(project->exprs[position_of(column.id, node.output).value()]);
  } else if (const auto* aggregate = node.as<Aggregate>()) {
    for (const auto& key : aggregate->keys) {
      if (key.column.id == column.id) inherit(key.as);
    }
  } else if (const auto input = input_with(column.id, node); input && passes_columns(node)) {
    const auto* join = node.as<Join>();
    if (join != nullptr && pads_with_nulls(join->kind, *input)) return facts;
    facts = facts_about(*node.inputs[*input], column);
    if (const auto* filter = node.as<Filter>()) add_tested(conjuncts_of(filter->predicate));
  }
  return facts;
}

}  // namespace riffle
