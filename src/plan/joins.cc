#include "plan/joins.h"

#include <utility>

#include "expr/build.h"
#include "plan/predicates.h"

namespace riffle {

bool keeps_unmatched(JoinKind kind, size_t side) {
  return keeps_every_row(kind, side) || kind == (side == 0 ? JoinKind::Anti : JoinKind::RightAnti);
}

bool keeps_every_row(JoinKind kind, size_t side) {
  return pads_with_nulls(kind, 1 - side) || (side == 0 && kind == JoinKind::Mark);
}

bool pads_with_nulls(JoinKind kind, size_t side) {
  using enum JoinKind;
  return kind == Full ||
         (side == 0 ? kind == Right : kind == Left || kind == Single || kind == LeftAsof);
}

bool emits_columns(JoinKind kind, size_t side) {
  using enum JoinKind;
  if (side == 0) return kind != RightSemi && kind != RightAnti;
  return kind != Semi && kind != Anti && kind != Mark;
}

std::optional<JoinKind> mirrored(JoinKind kind) {
  using enum JoinKind;
  constexpr std::array<std::pair<JoinKind, JoinKind>, 5> pairs = {
      {{Inner, Inner}, {Full, Full}, {Left, Right}, {Semi, RightSemi}, {Anti, RightAnti}}};
  for (const auto& [one, other] : pairs) {
    if (kind == one) return other;
    if (kind == other) return one;
  }
  return std::nullopt;
}

bool is_asof(JoinKind kind) { return kind == JoinKind::Asof || kind == JoinKind::LeftAsof; }

bool is_join(const PlanNode& node, JoinKind kind) {
  const auto* join = node.as<Join>();
  return join != nullptr && join->kind == kind;
}

Exprs conditions_of(const Join& join) {
  return join.condition ? conjuncts_of(join.condition) : Exprs();
}

void set_conditions(Join& join, const Exprs& conjuncts) {
  join.condition = conjuncts.empty() ? nullptr : make_and(conjuncts);
}

JoinSides::JoinSides(const PlanNode& join)
    : columns_{ids_of(join.inputs[0]->output), ids_of(join.inputs[1]->output)} {}

std::optional<Join::Key> JoinSides::as_key(const Expr& conjunct) const {
  std::optional<Join::Key> key = as_equality(conjunct);
  if (!key || is_volatile(conjunct)) return std::nullopt;
  // This leaves out a comparison with a constant, which would put all rows in one bucket.
  if (reads_only(conjunct, columns_[0]) || reads_only(conjunct, columns_[1])) return std::nullopt;
  if (!reads_only(*key->left, columns_[0])) std::swap(key->left, key->right);
  if (!reads_only(*key->left, columns_[0]) || !reads_only(*key->right, columns_[1])) {
    return std::nullopt;
  }
  return key;
}

ColumnSet separable_columns(const PlanNode& join, size_t side) {
  const Join& step = *join.as<Join>();
  if (side == 0 || !is_asof(step.kind)) return ids_of(join.inputs[side]->output);
  ColumnSet columns;
  for (const Join::Key& key : step.keys) {
    const Expr& value = *key.right;
    if (value.kind == ExprKind::Column && equal_means_same(value.type))
      columns.insert(value.column);
  }
  return columns;
}

std::vector<Join::Key> equalities_of(const PlanNode& join) {
  const Join& step = *join.as<Join>();
  std::vector<Join::Key> keys = step.keys;
  if (!step.condition) return keys;
  const JoinSides sides(join);
  for (const ExprPtr& conjunct : conditions_of(step)) {
    if (std::optional<Join::Key> key = sides.as_key(*conjunct)) keys.push_back(std::move(*key));
  }
  return keys;
}

}  // namespace riffle
