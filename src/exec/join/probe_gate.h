#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "exec/pipeline.h"

namespace riffle {

/// Holds back all the work below a join's left input until the right input has one row that could
/// match. If it ends without one, that work is never done. Safe to share among threads.
class ProbeGate : public std::enable_shared_from_this<ProbeGate> {
 public:
  enum class State : uint8_t { Undecided, Open, Shut };

  /// Puts the pipeline's sources, and its sink if it has one by now, behind the gate. If that
  /// shuts, the sources give nothing and the sink never hears of the end, so no operator takes its
  /// input for empty.
  void guard(Pipeline& pipeline);

  State state() const { return state_; }
  /// Wakes `waker` once it is decided, if it is not yet.
  State state(Waker& waker);
  void decide(State state);

 private:
  std::atomic<State> state_ = State::Undecided;
  std::mutex mutex_;
  WaitList waiting_;
};

}  // namespace riffle
