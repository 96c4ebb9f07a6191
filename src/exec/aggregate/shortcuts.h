#pragma once

// Two ways to number most rows of a batch without hashing them.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "columns/gather.h"

namespace riffle {

/// Gives the group of each row of some keys.
using GroupLookup = std::function<RowList(const Batch& keys)>;

/// An array of groups, indexed by dictionary codes and by integers in a small range. It is kept
/// for as long as batches bring the same dictionaries and stay in those ranges.
class DirectIndex {
 public:
  explicit DirectIndex(size_t most_bytes) : most_cells_(most_bytes / sizeof(uint32_t)) {}

  /// Asks `lookup` once for each combination that it has not seen. Nothing if the keys do not suit.
  std::optional<RowList> find(const Batch& keys, const GroupLookup& lookup);

 private:
  /// The values of one key: the entries of a dictionary, or a range of integers and then NULL.
  struct Axis {
    std::shared_ptr<const Column> dictionary;
    Int128 least = 0;
    size_t size = 0;

    bool covers(const Axis& other) const;
  };

  std::optional<Axis> axis_of(const Column& key) const;
  bool adapt_to(const std::vector<Axis>& needed);
  RowList positions(const Batch& keys) const;

  size_t most_cells_;
  std::vector<Axis> axes_;
  /// Each is a group plus 1, or 0 if that is not known.
  Buffer cells_;
  /// The rows seen since the array was made, which must pay for making another.
  size_t credit_ = 0;
};

/// The group of each row: by `index` if the keys suit it, and otherwise from `lookup`, which is
/// asked only for the first row of each run of equal keys if those are long.
RowList find_groups(const Batch& keys, DirectIndex& index, const GroupLookup& lookup);

}  // namespace riffle
