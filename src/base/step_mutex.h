#pragma once

#include <exception>
#include <mutex>
#include <type_traits>

namespace riffle {

/// Guards state that threads change in steps which can fail. A step that throws leaves its work
/// half done, and other threads come here before its error has stopped the query. They get that
/// error, and never see the state.
class StepMutex {
 public:
  /// Lets a step release the mutex while it works on its own. The state must be whole by then.
  class Lock {
   public:
    void unlock() { held_.unlock(); }
    /// Throws if another step has failed meanwhile.
    void lock() {
      held_.lock();
      if (failure_) std::rethrow_exception(failure_);
    }

   private:
    friend StepMutex;
    explicit Lock(StepMutex& owner)
        : held_(owner.mutex_, std::defer_lock), failure_(owner.failure_) {}

    std::unique_lock<std::mutex> held_;
    const std::exception_ptr& failure_;
  };

  /// Returns what `step` returns. It is called under the lock, which it may take as its argument.
  template <class Step>
  auto run(const Step& step) {
    Lock lock(*this);
    lock.lock();
    try {
      if constexpr (std::is_invocable_v<Step, Lock&>) {
        return step(lock);
      } else {
        return step();
      }
    } catch (...) {
      if (lock.held_.owns_lock()) failure_ = std::current_exception();
      throw;
    }
  }

 private:
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace riffle
