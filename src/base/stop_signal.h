#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "base/error.h"

namespace riffle {

/// Microseconds on a clock that never goes back.
int64_t steady_micros();

/// Why a query must stop: its first error, an interruption or its deadline.
class StopSignal {
 public:
  /// The deadline counts from now.
  explicit StopSignal(std::optional<uint64_t> timeout_ms);

  /// Only the first reason is kept.
  void raise(const Error& reason);
  /// Null until raise() is called. A deadline counts only once check() has seen it pass.
  const Error* reason() const { return is_raised_ ? &*reason_ : nullptr; }

  /// Throws the reason, if there is one or the deadline has passed.
  void check();

  int64_t elapsed_micros() const { return steady_micros() - start_; }

 private:
  int64_t start_;
  std::optional<uint64_t> timeout_ms_;
  std::mutex mutex_;
  std::optional<Error> reason_;
  std::atomic<bool> is_raised_ = false;
};

}  // namespace riffle
