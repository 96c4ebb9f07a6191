#include "base/alarm.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

#include "base/error.h"
#include "base/stop_signal.h"

namespace riffle {

struct Alarm::State {
  void ring_when_due() {
    std::unique_lock lock(mutex);
    while (due_micros > steady_micros()) {
      changed.wait_for(lock, std::chrono::microseconds(due_micros.value() - steady_micros()));
    }
    due_micros.reset();
    waiting.wake_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  /// A thread is waiting for it, if it is set.
  std::optional<int64_t> due_micros;
  WaitList waiting;
};

Alarm::Alarm() : state_(std::make_shared<State>()) {}

Alarm::~Alarm() {
  const std::scoped_lock lock(state_->mutex);
  state_->waiting = {};
  state_->due_micros.reset();
  state_->changed.notify_one();
}

void Alarm::wake_by(int64_t micros, Waker& waker) {
  const std::scoped_lock lock(state_->mutex);
  state_->waiting.add(waker);
  if (!state_->due_micros) {
    try {
      std::thread([state = state_] { state->ring_when_due(); }).detach();
    } catch (const std::system_error& error) {
      throw resource_error("cannot start a thread: {}", error.what());
    }
  } else if (*state_->due_micros <= micros) {
    return;
  }
  state_->due_micros = micros;
  state_->changed.notify_one();
}

}  // namespace riffle
