#pragma once

#include <algorithm>
#include <vector>

namespace riffle {

/// Resumes something that could not go on. Waking it needlessly, or before it has gone to sleep, is
/// harmless, and so is holding a lock meanwhile.
class Waker {
 public:
  virtual ~Waker() = default;
  virtual void wake() = 0;
};

/// Those who wait for one condition. It is guarded by the lock that guards the condition.
class WaitList {
 public:
  void add(Waker& waker) {
    if (std::ranges::find(wakers_, &waker) == wakers_.end()) wakers_.push_back(&waker);
  }

  void wake_all() {
    for (Waker* waker : wakers_) waker->wake();
    wakers_.clear();
  }

 private:
  std::vector<Waker*> wakers_;
};

}  // namespace riffle
