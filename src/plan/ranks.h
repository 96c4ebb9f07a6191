#pragma once

// What a predicate over a window's output says about the ranks of the rows that it keeps.

#include <optional>

#include "plan/plan.h"

namespace riffle {

/// No table has this many rows.
constexpr int64_t highest_rank = int64_t{1} << 56;

/// Whether it is row_number, rank or dense_rank.
bool is_rank(const WindowCall& call);

/// The first `count` rows of each partition, counted as RowNumber, Rank or DenseRank does.
struct RankLimit {
  WindowFunction ranking = WindowFunction::RowNumber;
  uint64_t count = 0;
};

/// Rows beyond this limit fail `predicate`, and no call's result for the others depends on them.
std::optional<RankLimit> rank_limit(const Window& window, const Expr& predicate);

/// Whether `predicate` is sure to be true for the first row of each partition.
bool accepts_first_rank(const Window& window, const Expr& predicate);

/// Whether a call's result could change if rows that tie were told apart by a further key.
bool sees_peers(const Window& window);

}  // namespace riffle
