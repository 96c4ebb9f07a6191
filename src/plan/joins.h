#pragma once

// What the rules need to know of a join. A side is 0 for the left input and 1 for the right.

#include <array>
#include <optional>
#include <vector>

#include "plan/rewriting.h"

namespace riffle {

/// Whether rows of `side` that have no match are emitted.
bool keeps_unmatched(JoinKind kind, size_t side);

/// Whether all rows of `side` are emitted, with a match or without.
bool keeps_every_row(JoinKind kind, size_t side);

/// Whether the columns of `side` are NULL beside a row of the other that has no match.
bool pads_with_nulls(JoinKind kind, size_t side);

/// Whether the output can have columns of `side`.
bool emits_columns(JoinKind kind, size_t side);

/// The kind that gives the same rows with the inputs swapped.
std::optional<JoinKind> mirrored(JoinKind kind);

bool is_asof(JoinKind kind);

bool is_join(const PlanNode& node, JoinKind kind);

Exprs conditions_of(const Join& join);
void set_conditions(Join& join, const Exprs& conjuncts);

inline const ExprPtr& side_of(const Join::Key& key, size_t side) {
  return side == 0 ? key.left : key.right;
}

/// The columns of a join's inputs.
class JoinSides {
 public:
  explicit JoinSides(const PlanNode& join);

  const ColumnSet& operator[](size_t side) const { return columns_[side]; }

  /// `conjunct` as a key, if it equates an expression of one side with one of the other.
  std::optional<Join::Key> as_key(const Expr& conjunct) const;

 private:
  std::array<ColumnSet, 2> columns_;
};

/// The columns of `side` by which its rows can be dropped without changing what the other rows are
/// paired with. Those are all, except on the right of an ASOF join: there the next nearest row
/// would step in, unless the whole key goes.
ColumnSet separable_columns(const PlanNode& join, size_t side);

/// The keys of a join, with those that are still part of its condition.
std::vector<Join::Key> equalities_of(const PlanNode& join);

}  // namespace riffle
