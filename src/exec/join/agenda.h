#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "base/stop_signal.h"
#include "exec/pipeline.h"

namespace riffle {

/// Steps that run one after another, each made of tasks that may run side by side. The same steps
/// build one large table on all lanes, or a spilled partition's table on one.
///
/// A step of one task may add steps, which run before those that were already waiting.
class Agenda {
 public:
  void add(std::function<void()> task);
  void add(size_t tasks, std::function<void(size_t task)> run);
  /// Divides `rows` rows among tasks.
  void add_slices(size_t rows, std::function<void(size_t begin, size_t size)> run);

  /// Runs one task. Gives no piece.
  Pulled work(Waker& waker);
  /// Runs all that is left on this thread.
  void finish(StopSignal& stop);

 private:
  struct Step {
    size_t tasks = 0;
    std::function<void(size_t)> run;
    size_t started = 0;
    size_t ended = 0;
  };

  void admit_added();

  std::mutex mutex_;
  std::deque<Step> steps_;
  std::vector<Step> added_;
  WaitList idle_;
};

}  // namespace riffle
