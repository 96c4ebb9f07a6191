#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/aggregate/key_table.h"
#include "expr/aggregate.h"

namespace riffle {

/// The states of each function of an aggregation.
using FunctionStates = std::vector<std::unique_ptr<AggregateStates>>;

/// What one aggregation computes.
struct Grouping {
  std::vector<Type> key_types;
  std::vector<std::shared_ptr<const BoundAggregate>> functions;
  /// The most groups that the user allows.
  std::optional<uint64_t> limit;

  /// Throws if there may not be so many.
  void check_count(uint64_t groups) const;
};

/// Keys, and a state of each function for each of them. Without keys there is always one group.
///
/// Groups travel between tables as *partial rows*: the keys, each function's partials, and last the
/// hash of the keys.
class Groups {
 public:
  /// `grouping` must outlive the table.
  explicit Groups(const Grouping& grouping);

  KeyTable& keys() { return keys_; }
  /// For all the keys so far.
  const FunctionStates& states();

  size_t size() const { return has_keys() ? keys_.size() : 1; }
  size_t held_bytes() const;

  void merge(const Batch& partial_rows);

  // Each is for `count` groups, from `first` on.
  Batch partial_rows(size_t first, size_t count);
  /// The keys, then the functions' results.
  Batch results(size_t first, size_t count);

 private:
  bool has_keys() const { return !grouping_->key_types.empty(); }

  const Grouping* grouping_;
  KeyTable keys_;
  FunctionStates states_;
};

}  // namespace riffle
