#include "stages/coordinator/coordinator.h"

#include <chrono>
#include <utility>

namespace riffle {

Coordinator::Coordinator(StagedJob job, QueryContext& context)
    : context_(context),
      result_(!job.remote, *this),
      dispatcher_(std::move(job), context, result_, *this),
      thread_([this] { run(); }) {}

Coordinator::~Coordinator() { finish(); }

void Coordinator::finish() {
  is_finishing_ = true;
  wake();
  std::call_once(finished_, [this] { thread_.join(); });
}

StagesReport Coordinator::report() const {
  const std::scoped_lock lock(mutex_);
  return dispatcher_.report();
}

void Coordinator::run() {
  const auto locked = [this](auto step) {
    const std::scoped_lock lock(mutex_);
    return std::invoke(step, dispatcher_);
  };
  try {
    while (!is_finishing_ && !result_.has_ended()) {
      context_.stop.check();
      locked(&Dispatcher::step);
      progress_ = locked(&Dispatcher::progress);
      wait();
    }
  } catch (...) {
    // Once all rows have been passed on, a task that nobody waits for can no longer fail the query.
    if (!result_.has_ended()) context_.stop.raise(to_error(std::current_exception()));
    result_.interrupt();
  }
  result_.disconnect();
  while (!locked(&Dispatcher::wind_down)) wait();
  locked(&Dispatcher::release);
}

void Coordinator::wake() {
  const std::scoped_lock lock(wake_mutex_);
  is_woken_ = true;
  woken_.notify_one();
}

void Coordinator::wait() {
  // Deadlines and back-offs are noticed no later than this.
  constexpr std::chrono::milliseconds tick(25);
  std::unique_lock lock(wake_mutex_);
  woken_.wait_for(lock, tick, [&] { return is_woken_; });
  is_woken_ = false;
}

}  // namespace riffle
