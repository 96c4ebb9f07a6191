#include "stages/coordinator/attempt.h"

#include <utility>

#include "stages/wire/wire.h"

namespace riffle {

Attempt::Attempt(const TaskSpec& spec, WorkerPool& pool, std::string worker,
                 std::shared_ptr<MemoryAccount> memory, CutOffBoard& board, Waker& coordinator)
    : output_{.worker = std::move(worker), .id = spec.output},
      board_(board),
      coordinator_(coordinator),
      lease_(pool.start(output_.worker, pack(spec), std::move(memory), *this)) {
  board_.add(*lease_, spec.cut_offs);
}

std::optional<Error> Attempt::update() {
  const std::scoped_lock lock(mutex_);
  if (!new_report_) return std::exchange(loss_, std::nullopt);
  report_ = std::exchange(new_report_, std::nullopt);
  if (lease_) board_.remove(*lease_);
  return report_->error ? report_->error : std::exchange(loss_, std::nullopt);
}

void Attempt::stop() {
  if (lease_ && !report_) lease_->stop();
}

void Attempt::release() {
  if (lease_) board_.remove(*lease_);
  lease_.reset();
}

void Attempt::ended(TaskReport report) {
  {
    const std::scoped_lock lock(mutex_);
    new_report_ = std::move(report);
  }
  coordinator_.wake();
}

void Attempt::lost(const Error& cause) {
  {
    const std::scoped_lock lock(mutex_);
    loss_ = cause;
  }
  coordinator_.wake();
}

Written written_by(std::span<const std::unique_ptr<Attempt>> attempts) {
  Written all;
  for (const std::unique_ptr<Attempt>& attempt : attempts) {
    const std::optional<Written>& own = attempt->report()->written;
    if (!own) throw internal_error("a task was stopped before it had written all its rows");
    all.rows += own->rows;
    all.parts.insert(all.parts.end(), own->parts.begin(), own->parts.end());
  }
  return all;
}

}  // namespace riffle
