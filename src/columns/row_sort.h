#pragma once

#include "columns/gather.h"
#include "columns/ordering.h"

namespace riffle {

/// The positions of the first `keep` rows in the order of `ordering`. Ties keep their order.
RowList sorted_rows(const Batch& batch, const Ordering& ordering, size_t keep);

/// The same for all the rows of a batch that is made of sorted ranges. Range i ends at ends[i].
RowList merged_rows(const Batch& batch, const Ordering& ordering, std::span<const uint32_t> ends);

/// Ascending positions of the first `keep` rows, and of any that tie or nearly tie with the last of
/// them. Cheaper than a sort.
RowList leading_rows(const Batch& batch, const Ordering& ordering, size_t keep);

/// Whether no row comes before the one above it.
bool is_ordered(const Batch& batch, const Ordering& ordering);

}  // namespace riffle
