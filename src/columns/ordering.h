#pragma once

#include <span>
#include <vector>

#include "columns/column.h"
#include "columns/direction.h"

namespace riffle {

struct SortKey {
  size_t column = 0;
  Direction direction;

  bool operator==(const SortKey& other) const = default;
};

using Ordering = std::vector<SortKey>;

/// Values for the first keys of an ordering: a row's key, a bound or a cut-off.
using Key = std::vector<Value>;

Key key_of(const Batch& batch, size_t row, const Ordering& ordering);

// Each comparison is negative if its first argument comes first.

int compare(const Value& a, const Value& b, Direction direction);
int compare(const Column& a, size_t a_row, const Column& b, size_t b_row, Direction direction);
int compare(const Batch& a, size_t a_row, const Batch& b, size_t b_row,
            std::span<const SortKey> keys);

// These two look only at the values that both sides have.
int compare(const Batch& batch, size_t row, const Key& key, const Ordering& ordering);
int compare(const Key& a, const Key& b, const Ordering& ordering);

/// Orders lower bounds, where a missing value could be anything and so comes first.
bool starts_before(const Key& a, const Key& b, const Ordering& ordering);

}  // namespace riffle
