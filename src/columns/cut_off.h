#pragma once

#include <memory>
#include <mutex>

#include "columns/ordering.h"

namespace riffle {

/// The key of the last row that a top-N would keep so far. Rows that come after it cannot be in the
/// answer. Safe to share among threads.
class CutOff {
 public:
  explicit CutOff(Ordering ordering) : ordering_(std::move(ordering)) {}

  /// Has no effect unless `key` is tighter than the present cut-off.
  void publish(Key key);

  /// Null until something is published.
  std::shared_ptr<const Key> key() const;

  /// Whether every row that `bound` is a lower bound of comes after the cut-off.
  bool excludes(const Key& bound) const;

 private:
  Ordering ordering_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Key> key_;
};

/// A boolean column that is true where `column` comes before `limit`, or ties if `ties_pass`.
Column comes_before(const Column& column, const Value& limit, Direction direction, bool ties_pass);

}  // namespace riffle
