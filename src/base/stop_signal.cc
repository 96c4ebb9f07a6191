#include "base/stop_signal.h"

#include <chrono>

namespace riffle {

int64_t steady_micros() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

StopSignal::StopSignal(std::optional<uint64_t> timeout_ms)
    : start_(steady_micros()), timeout_ms_(timeout_ms) {}

void StopSignal::raise(const Error& reason) {
  const std::scoped_lock lock(mutex_);
  if (reason_) return;
  reason_ = reason;
  is_raised_ = true;
}

void StopSignal::check() {
  if (timeout_ms_ && static_cast<uint64_t>(elapsed_micros()) >= *timeout_ms_ * 1000) {
    raise(resource_error("the query ran past its timeout_ms of {}", *timeout_ms_));
  }
  if (const Error* error = reason()) throw Error(*error);
}

}  // namespace riffle
