#include "exec/execution.h"

#include <atomic>
#include <optional>
#include <utility>

namespace riffle {

struct Execution::Running {
  Pipeline pipeline;
  std::vector<std::unique_ptr<Task>> tasks;
  std::atomic<size_t> live_lanes = 0;
  std::atomic<bool> is_stopped = false;
};

/// One lane of one pipeline.
class Execution::Task : public Waker {
 public:
  Task(Execution& execution, Running& running, size_t lane)
      : execution_(execution), running_(running), lane_(lane) {}

  void wake() override {
    if (state_.exchange(State::Woken) == State::Parked) submit();
  }

  void submit() {
    execution_.pool_.submit([this] { run(); });
  }

 private:
  /// A task that has ended is never Parked, so waking it does nothing.
  enum class State : uint8_t { Running, Woken, Parked };
  enum class Outcome : uint8_t { Progress, Blocked, Ended };

  /// After this long a task goes to the back of the queue, so that queries share the threads.
  static constexpr int64_t time_slice_micros = 2000;

  void run() {
    const int64_t start = steady_micros();
    while (true) {
      state_ = State::Running;
      Outcome outcome = Outcome::Ended;
      guarded([&] { outcome = step(); });
      if (outcome == Outcome::Ended) break;
      State running = State::Running;
      if (outcome == Outcome::Blocked && state_.compare_exchange_strong(running, State::Parked)) {
        return;
      }
      if (steady_micros() - start > time_slice_micros) {
        submit();
        return;
      }
    }
    if (--running_.live_lanes == 0) end_pipeline();
    execution_.task_ended();
  }

  Outcome step() {
    if (running_.is_stopped) return Outcome::Ended;
    execution_.context_.stop.check();
    const Pipeline& pipeline = running_.pipeline;
    if (!pipeline.sink.op->has_room(lane_, *this)) return blocked(Wait::Consumer);

    Pulled pulled = call(pipeline.source, [&](Source& op) { return op.pull(lane_, *this); });
    if (const auto* wait = std::get_if<Blocked>(&pulled)) return blocked(wait->reason);
    if (std::holds_alternative<Exhausted>(pulled)) {
      call(pipeline.sink, [&](Sink& op) { op.end_lane(lane_); });
      return Outcome::Ended;
    }
    if (auto* piece = std::get_if<Piece>(&pulled)) push(std::move(*piece));
    return Outcome::Progress;
  }

  void push(Piece piece) {
    const Pipeline& pipeline = running_.pipeline;
    Batch& batch = piece.batch;
    pipeline.source.profile->rows_out += batch.rows;
    for (const Profiled<Transform>& transform : pipeline.transforms) {
      if (batch.rows == 0) break;
      transform.profile->rows_in += batch.rows;
      batch = call(transform, [&](Transform& op) { return op.apply(lane_, std::move(batch)); });
      transform.profile->rows_out += batch.rows;
    }
    pipeline.sink.profile->rows_in += batch.rows;
    call(pipeline.sink, [&](Sink& op) { op.accept(lane_, std::move(piece)); });
  }

  void end_pipeline() {
    Pipeline& pipeline = running_.pipeline;
    if (!running_.is_stopped) guarded([&] { call(pipeline.sink, [](Sink& op) { op.end(); }); });
    for (const size_t feeder : pipeline.feeders) {
      execution_.stop_pipeline(*execution_.pipelines_[feeder]);
    }
    // Frees the operators' memory now, rather than when the result is closed.
    pipeline = {};
  }

  Outcome blocked(Wait reason) {
    ++execution_.profile_.waits[static_cast<size_t>(reason)];
    return Outcome::Blocked;
  }

  /// Calls an operator, with its time and memory put down to it.
  template <class Operator, class Call>
  std::invoke_result_t<Call, Operator&> call(const Profiled<Operator>& target, const Call& body) {
    struct Timer {
      OperatorProfile* profile;
      int64_t start = steady_micros();
      ~Timer() { profile->micros += static_cast<uint64_t>(steady_micros() - start); }
    };
    const Timer timer{.profile = target.profile};
    const MemoryScope scope(execution_.context_.memory, target.profile->type);
    return body(*target.op);
  }

  template <class Body>
  void guarded(const Body& body) {
    try {
      body();
    } catch (...) {
      execution_.fail(to_error(std::current_exception()));
    }
  }

  Execution& execution_;
  Running& running_;
  size_t lane_;
  std::atomic<State> state_ = State::Running;
};

Execution::Execution(std::vector<Pipeline> pipelines, QueryContext& context, Profile& profile,
                     ThreadPool& pool, Waker& on_end)
    : context_(context), profile_(profile), pool_(pool), on_end_(on_end) {
  for (Pipeline& pipeline : pipelines) {
    Running& running = *pipelines_.emplace_back(std::make_unique<Running>());
    running.pipeline = std::move(pipeline);
    running.live_lanes = context.lanes();
    for (size_t lane = 0; lane < context.lanes(); ++lane) {
      running.tasks.push_back(std::make_unique<Task>(*this, running, lane));
    }
  }
  live_tasks_ = pipelines_.size() * context.lanes();
  for (const auto& running : pipelines_) {
    for (const auto& task : running->tasks) task->submit();
  }
}

Execution::~Execution() { stop(); }

void Execution::stop() {
  for (const auto& running : pipelines_) stop_pipeline(*running);
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] { return live_tasks_ == 0; });
}

bool Execution::has_ended() const {
  const std::scoped_lock lock(mutex_);
  return live_tasks_ == 0;
}

void Execution::stop_pipeline(Running& running) {
  running.is_stopped = true;
  for (const auto& task : running.tasks) task->wake();
}

void Execution::fail(const Error& error) {
  context_.stop.raise(error);
  for (const auto& running : pipelines_) stop_pipeline(*running);
}

void Execution::task_ended() {
  const std::scoped_lock lock(mutex_);
  if (--live_tasks_ > 0) return;
  on_end_.wake();
  ended_.notify_all();
}

}  // namespace riffle
