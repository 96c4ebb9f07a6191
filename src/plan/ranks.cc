#include "plan/ranks.h"

#include <algorithm>

#include "expr/expr_bounds.h"

namespace riffle {
namespace {

/// The search for a limit ends here.
constexpr uint64_t highest_limit = uint64_t{1} << 30;

/// How far into its partition a call looks from one row.
enum class Reach : uint8_t { Row, Peers, Beyond };

Reach reach_of(const WindowCall& window) {
  using enum WindowFunction;
  const Exprs& args = window.call.args;
  switch (window.function) {
    case RowNumber:
    case Rank:
    case DenseRank:
      return Reach::Row;
    case Lag: {
      const bool looks_back = args[1]->kind == ExprKind::Constant && !args[1]->value.is_null() &&
                              args[1]->value.as_integer() >= 0;
      return looks_back ? Reach::Row : Reach::Beyond;
    }
    case FirstValue:
    case LastValue:
    case NthValue:
    case Aggregate:
      if (window.frame.end.edge != WindowFrame::Edge::CurrentRow) return Reach::Beyond;
      return window.frame.unit == WindowFrame::Unit::Rows ? Reach::Row : Reach::Peers;
    default:
      return Reach::Beyond;
  }
}

bool has_reach(const Window& window, Reach reach) {
  return std::ranges::any_of(window.calls,
                             [&](const auto& call) { return reach_of(call.as) == reach; });
}

/// For which rows `predicate` is true, of those whose `rank` is from `least` to `most`.
Matches matches_ranks(const Expr& predicate, const PlanColumn& rank, uint64_t least,
                      uint64_t most) {
  const Bounds anything;
  const Bounds ranks{.min = Value::integer(rank.type, least),
                     .max = Value::integer(rank.type, most),
                     .may_be_null = false};
  return matches(predicate,
                 [&](ColumnId id) -> const Bounds& { return id == rank.id ? ranks : anything; });
}

/// The highest value of `rank` that `predicate` may accept, or 1 if it accepts none.
std::optional<uint64_t> highest_accepted(const Expr& predicate, const PlanColumn& rank) {
  const auto rejects_above = [&](uint64_t limit) {
    return matches_ranks(predicate, rank, limit + 1, highest_rank) == Matches::None;
  };
  if (!rejects_above(highest_limit)) return std::nullopt;
  uint64_t low = 1;
  uint64_t high = highest_limit;
  while (low < high) {
    const uint64_t middle = low + (high - low) / 2;
    if (rejects_above(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

}  // namespace

bool is_rank(const WindowCall& call) {
  using enum WindowFunction;
  return call.function == RowNumber || call.function == Rank || call.function == DenseRank;
}

std::optional<RankLimit> rank_limit(const Window& window, const Expr& predicate) {
  if (has_reach(window, Reach::Beyond)) return std::nullopt;
  std::optional<RankLimit> tightest;
  for (const auto& [column, call] : window.calls) {
    const auto count = is_rank(call) ? highest_accepted(predicate, column) : std::nullopt;
    if (count && (!tightest || *count < tightest->count)) {
      tightest = {.ranking = call.function, .count = *count};
    }
  }
  if (tightest && tightest->ranking == WindowFunction::RowNumber &&
      has_reach(window, Reach::Peers)) {
    tightest->ranking = WindowFunction::Rank;
  }
  return tightest;
}

bool accepts_first_rank(const Window& window, const Expr& predicate) {
  return std::ranges::any_of(window.calls, [&](const auto& call) {
    return is_rank(call.as) && matches_ranks(predicate, call.column, 1, 1) == Matches::All;
  });
}

bool sees_peers(const Window& window) {
  return std::ranges::any_of(window.calls, [](const auto& call) {
    return reach_of(call.as) != Reach::Row ||
           (is_rank(call.as) && call.as.function != WindowFunction::RowNumber);
  });
}

}  // namespace riffle
