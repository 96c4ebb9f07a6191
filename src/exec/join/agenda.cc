#include "exec/join/agenda.h"

#include <algorithm>
#include <utility>

namespace riffle {

void Agenda::add(std::function<void()> task) {
  add(1, [task = std::move(task)](size_t /*task*/) { task(); });
}

void Agenda::add(size_t tasks, std::function<void(size_t)> run) {
  const std::scoped_lock lock(mutex_);
  if (tasks > 0) added_.push_back({.tasks = tasks, .run = std::move(run)});
}

void Agenda::add_slices(size_t rows, std::function<void(size_t, size_t)> run) {
  static constexpr size_t slice_rows = size_t{1} << 15;
  add((rows + slice_rows - 1) / slice_rows, [rows, run = std::move(run)](size_t slice) {
    const size_t begin = slice * slice_rows;
    run(begin, std::min(slice_rows, rows - begin));
  });
}

Pulled Agenda::work(Waker& waker) {
  std::unique_lock lock(mutex_);
  if (steps_.empty()) admit_added();
  if (steps_.empty()) return Exhausted{};
  Step& step = steps_.front();
  if (step.started == step.tasks) {
    idle_.add(waker);
    return Blocked{Wait::Sibling};
  }
  const size_t task = step.started++;
  lock.unlock();
  step.run(task);
  lock.lock();
  if (++step.ended == step.tasks) {
    steps_.pop_front();
    admit_added();
    if (steps_.empty() || steps_.front().tasks > 1) idle_.wake_all();
  }
  return Worked{};
}

void Agenda::finish(StopSignal& stop) {
  for (admit_added(); !steps_.empty(); admit_added()) {
    const Step step = std::move(steps_.front());
    steps_.pop_front();
    for (size_t task = 0; task < step.tasks; ++task) {
      stop.check();
      step.run(task);
    }
  }
}

void Agenda::admit_added() {
  for (; !added_.empty(); added_.pop_back()) steps_.push_front(std::move(added_.back()));
}

}  // namespace riffle
