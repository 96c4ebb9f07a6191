#pragma once

// The GIL, signals and exceptions.

#include <nanobind/nanobind.h>

#include <optional>

namespace riffle {

/// Lets other Python threads run while it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  bool was_running_ = Py_IsInitialized() != 0;
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Runs Python's signal handlers for a query that the main thread waits for.
class SignalWatch {
 public:
  explicit SignalWatch(uint64_t main_thread) : main_thread_(main_thread) {}

  /// Returns false if a handler raised, as the one for Ctrl-C does, or if this is a daemon thread
  /// and Python is exiting. Needs no GIL.
  bool may_continue();
  /// Throws what the handler raised, if anything. Needs no GIL.
  void rethrow();

 private:
  uint64_t main_thread_;
  std::optional<nanobind::python_error> raised_;
};

/// Makes Error arrive in Python as the subclass of riffle.Error for its kind.
void translate_errors();

}  // namespace riffle
