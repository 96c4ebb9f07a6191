#pragma once

#include "exec/join/row_index.h"
#include "exec/merge_join/merge_spec.h"

namespace riffle {

/// Where each left row falls among the right rows. Both lists ascend.
struct MatchRanges {
  /// How many right rows come before it.
  RowList begins;
  /// How many come before it or tie with it.
  RowList ends;
};

/// Merges two sorted batches by their first `keys` keys. NULL is a value like any other here.
/// `left` has rows.
MatchRanges match_ranges(const Batch& left, const Batch& right, const MergeSpec& spec, size_t keys);

/// Narrows the ranges over all keys of an ASOF join to the one row that matches, if any does.
MatchRanges nearest_rows(const Batch& left, const Batch& right, const MergeSpec& spec);

/// The ranges that have rows, but for those of left rows that a NULL keeps from matching.
Candidates candidates_in(const MatchRanges& ranges, const Batch& left, const MergeSpec& spec);

}  // namespace riffle
