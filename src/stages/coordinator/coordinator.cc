#include "stages/coordinator/coordinator.h"

#include <chrono>
#include <utility>

namespace riffle {

Coordinator::Coordinator(StagedJob job, QueryContext& context)
    : context_(context),
      has_remote_tasks_(job.remote != nullptr),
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
  // A report is not worth waiting for until a frozen worker has been noticed.
  constexpr int64_t report_patience_micros = 1'000'000;
  const int64_t deadline = steady_micros() + report_patience_micros;
  while (!locked(&Dispatcher::wind_down) && (!has_remote_tasks_ || steady_micros() < deadline)) {
    wait();
  }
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
