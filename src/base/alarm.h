#pragma once

#include <cstdint>
#include <memory>

#include "base/waker.h"

namespace riffle {

/// Wakes wakers at a time, from a thread of its own that lives only while one of them waits. It
/// wakes none once its destructor has returned. Safe to share among threads.
class Alarm {
 public:
  Alarm();
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

  /// Wakes `waker` by the time that steady_micros() reaches `micros`, and perhaps earlier.
  void wake_by(int64_t micros, Waker& waker);

 private:
  struct State;

  /// Shared with the thread, so that nobody need wait for it to end.
  std::shared_ptr<State> state_;
};

}  // namespace riffle
