#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "columns/kernels.h"
#include "plan/plan.h"

namespace riffle {

/// A Join node in terms of positions. Each input is first projected to what the join needs of it,
/// and only such rows are stored, spilled and looked up.
struct JoinSpec {
  explicit JoinSpec(const PlanNode& node);

  enum class Side : uint8_t { Left, Right, Mark };

  struct Place {
    Side side = Side::Left;
    size_t position = 0;
  };

  /// Holds where `right comparison left` does.
  struct Inequality {
    size_t left = 0;
    size_t right = 0;
    Comparison comparison = Comparison::Less;
  };

  /// What makes a pair of rows a match.
  struct Search {
    std::vector<size_t> left_keys;
    std::vector<size_t> right_keys;
    /// The right keys in which a NULL matches nothing.
    std::vector<size_t> strict_keys;
    /// Only without keys. The right rows are sorted for the first. Those on other right columns
    /// only narrow the search, and are in the condition too.
    std::vector<Inequality> inequalities;
    /// Null if true. Its column ids are positions in `inputs`.
    ExprPtr condition;
    std::vector<Place> inputs;
  };

  /// Finds the pairs for which a Mark join's test is NULL.
  struct Unknowns {
    Search search;
    /// If there are any, the test can be NULL only where one of these is.
    std::vector<size_t> left_operands;
    std::vector<size_t> right_operands;
  };

  /// Whether it only asks if a left row has a match, and not which.
  bool tests_left() const { return is(JoinKind::Semi, JoinKind::Anti) || kind == JoinKind::Mark; }
  bool tests_right() const { return is(JoinKind::RightSemi, JoinKind::RightAnti); }
  /// Whether a left row without a match gets NULL for the right columns.
  bool pads_right() const { return is(JoinKind::Left, JoinKind::Full) || kind == JoinKind::Single; }
  bool keeps_unmatched_left() const { return pads_right() || is(JoinKind::Anti, JoinKind::Mark); }
  bool keeps_unmatched_right() const {
    return is(JoinKind::Right, JoinKind::Full) || kind == JoinKind::RightAnti;
  }
  /// Whether it emits right rows once all left rows have been seen.
  bool has_leftovers() const { return keeps_unmatched_right() || kind == JoinKind::RightSemi; }

  JoinKind kind;
  Exprs left;
  Exprs right;
  /// For a Mark join, the pairs for which the test is true.
  Search matches;
  std::optional<Unknowns> unknowns;
  /// The keys of the plan's Join, with which those of every search begin.
  std::vector<size_t> left_keys;
  std::vector<size_t> right_keys;
  std::vector<Place> output;

 private:
  bool is(JoinKind one, JoinKind other) const { return kind == one || kind == other; }
};

}  // namespace riffle
