#pragma once

#include <optional>

#include "exec/join/join_spec.h"

namespace riffle {

struct QueryContext;

/// A merged Join in terms of positions. Left rows stream past the right rows of their key. A join
/// that is driven by its right rows is mirrored, so the kind is Inner, Left, Full, Semi or Anti.
struct MergeSpec {
  explicit MergeSpec(const PlanNode& node);

  /// What an ASOF join has besides. Its compared values are the last key of the orderings.
  struct Nearest {
    bool accepts_equal = true;
  };

  /// Which of the plan's inputs is the left one here.
  size_t left_side() const { return is_mirrored ? 1 : 0; }
  /// The keys that must be equal.
  size_t equal_keys() const { return left_order.size() - (nearest ? 1 : 0); }
  /// Whether `key` has no NULL that keeps its rows from matching.
  bool can_match(const Key& key) const;
  /// Whether a left row needs all the right rows of its key, and not just one.
  bool needs_whole_keys() const {
    return !nearest && (!join.tests_left() || join.matches.condition != nullptr);
  }
  /// Throws if `rows` right rows of one key are more than max_rows_in_join allows.
  static void check_key_rows(size_t rows, const QueryContext& context);

  /// Whether left and right are the plan's right and left.
  bool is_mirrored = false;
  JoinSpec join;
  Ordering left_order;
  Ordering right_order;
  /// The indexes in the orderings of the keys in which a NULL matches nothing, ascending.
  std::vector<size_t> strict_keys;
  std::optional<Nearest> nearest;
};

}  // namespace riffle
