#pragma once

// The seam through which a test makes operations fail.

#include <atomic>
#include <cstdint>

namespace riffle {

enum class Operation : uint8_t { Reservation, Read, SpillWrite, SpillRead, ExchangeSend };

/// Null except in tests. It is asked before each operation of the process, on any thread.
inline constinit std::atomic<bool (*)(Operation)> fault_injector = nullptr;

inline bool must_fail(Operation operation) {
  const auto injector = fault_injector.load(std::memory_order_acquire);
  return injector != nullptr && injector(operation);
}

/// Null except in tests. It is called when a task has failed, before the query is stopped. A test
/// waits in it, so that the other tasks meet whatever the failure has left behind.
inline constinit std::atomic<void (*)()> stop_delayer = nullptr;

inline void delay_stop() {
  if (const auto delayer = stop_delayer.load(std::memory_order_acquire)) delayer();
}

}  // namespace riffle
