#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "base/waker.h"
#include "columns/ordering.h"

namespace riffle {

/// The key of the last row that a top-N would keep so far. Rows that come after it cannot be in the
/// answer. Safe to share among threads.
class CutOff {
 public:
  /// `on_published` hears of each key that publish() makes the cut-off, with no lock of this held.
  explicit CutOff(Ordering ordering, std::function<void(const Key&)> on_published = {})
      : ordering_(std::move(ordering)), on_published_(std::move(on_published)) {}

  /// Has no effect unless `key` is tighter than the present cut-off.
  void publish(Key key);
  /// The same for a key that was published elsewhere, and so is no news to `on_published`.
  void adopt(Key key);

  /// Null until something is published.
  std::shared_ptr<const Key> key() const;

  /// Whether key() is no longer `seen`. If it still is, this wakes `waker` when that changes.
  bool has_moved(const std::shared_ptr<const Key>& seen, Waker& waker) const;

  /// Whether every row that `bound` is a lower bound of comes after the cut-off.
  bool excludes(const Key& bound) const;

 private:
  bool tighten(const std::shared_ptr<const Key>& key);

  Ordering ordering_;
  std::function<void(const Key&)> on_published_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Key> key_;
  mutable WaitList watchers_;
};

/// A boolean column that is true where `column` comes before `limit`, or ties if `ties_pass`.
Column comes_before(const Column& column, const Value& limit, Direction direction, bool ties_pass);

}  // namespace riffle
