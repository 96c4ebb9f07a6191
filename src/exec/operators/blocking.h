#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "exec/pipeline.h"

namespace riffle {

/// An operator that gives rows only once it has had all of its input.
struct Blocking {
  struct Pass {
    std::shared_ptr<Source> source;
    std::shared_ptr<Sink> sink;
  };

  std::shared_ptr<Sink> input;
  /// What runs in between, one after another.
  std::vector<Pass> passes;
  std::shared_ptr<Source> output;
};

/// Runs a blocking operator inside a source, on whichever lanes pull. No lane is exhausted before
/// all are.
class NestedBlocking : public Source {
 public:
  NestedBlocking(std::shared_ptr<Source> rows, Blocking blocking, size_t lanes);

  Pulled pull(size_t lane, Waker& waker) override;

  /// How many sequence numbers its pieces took. It must be exhausted.
  uint64_t sequences() const { return sequences_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void leave(size_t lane, Lock& lock);

  /// The last has no sink.
  std::vector<Blocking::Pass> passes_;

  std::mutex mutex_;
  size_t pass_ = 0;
  /// The lanes that have begun the pass and not finished it. It waits for no others.
  std::vector<bool> is_inside_;
  /// Whether a lane has finished the pass, which leaves nothing for one that has not begun.
  bool is_closing_ = false;
  uint64_t sequences_ = 0;
  WaitList waiting_;
};

}  // namespace riffle
