#include "exec/execution.h"

#include <atomic>
#include <optional>
#include <span>
#include <utility>

#include "base/faults.h"
#include "base/wanted_work.h"

namespace riffle {

struct Execution::Running {
  Pipeline pipeline;
  std::vector<std::unique_ptr<Task>> tasks;
  /// Unlike the pipeline, these outlast its end.
  std::vector<Running*> feeders;
  std::vector<Running*> dependents;

  std::atomic<size_t> unmet_prerequisites = 0;
  std::atomic<size_t> leg = 0;
  /// How many lanes have finished the present leg.
  std::atomic<size_t> arrived_lanes = 0;
  /// The sequence numbers that earlier legs have used, and that the present one has.
  uint64_t earlier_sequences = 0;
  std::atomic<uint64_t> sequences = 0;
  std::atomic<size_t> live_lanes = 0;
  std::atomic<bool> is_stopped = false;

  void wake_tasks() const;
  /// Also stops all that work for it.
  void stop();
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
    if (running_.unmet_prerequisites > 0) return blocked(Wait::Input);
    if (leg_ > running_.leg) return blocked(Wait::Sibling);
    if (pipeline.sink.op && !pipeline.sink.op->has_room(lane_, *this))
      return blocked(Wait::Consumer);

    const Leg& leg = pipeline.legs[leg_];
    if (const std::optional<size_t> index = last_with_more(leg)) {
      const Profiled<Transform>& transform = leg.transforms[*index];
      Batch batch = call(transform, [&](Transform& op) { return op.more(lane_); });
      transform.profile->rows_out += batch.rows;
      push(leg, *index + 1, std::move(batch));
      return Outcome::Progress;
    }
    Pulled pulled = call(leg.source, [&](Source& op) { return op.pull(lane_, *this); });
    if (const auto* wait = std::get_if<Blocked>(&pulled)) return blocked(wait->reason);
    if (std::holds_alternative<Exhausted>(pulled)) return end_leg();
    if (auto* piece = std::get_if<Piece>(&pulled)) {
      sequence_ = running_.earlier_sequences + piece->sequence;
      is_last_ = piece->is_last;
      if (is_last_) ++running_.sequences;
      leg.source.profile->rows_out += piece->batch.rows;
      push(leg, 0, std::move(piece->batch));
    }
    return Outcome::Progress;
  }

  std::optional<size_t> last_with_more(const Leg& leg) const {
    for (size_t index = leg.transforms.size(); index-- > 0;) {
      if (leg.transforms[index].op->has_more(lane_)) return index;
    }
    return std::nullopt;
  }

  void push(const Leg& leg, size_t first_transform, Batch batch) {
    for (const Profiled<Transform>& transform :
         std::span(leg.transforms).subspan(first_transform)) {
      if (batch.rows == 0) break;
      transform.profile->rows_in += batch.rows;
      batch = call(transform, [&](Transform& op) { return op.apply(lane_, std::move(batch)); });
      transform.profile->rows_out += batch.rows;
    }
    const Profiled<Sink>& sink = running_.pipeline.sink;
    sink.profile->rows_in += batch.rows;
    Piece piece{.batch = std::move(batch),
                .sequence = sequence_,
                .is_last = is_last_ && !last_with_more(leg)};
    call(sink, [&](Sink& op) { op.accept(lane_, std::move(piece)); });
  }

  Outcome end_leg() {
    Pipeline& pipeline = running_.pipeline;
    if (++leg_ == pipeline.legs.size()) {
      if (pipeline.sink.op) call(pipeline.sink, [&](Sink& op) { op.end_lane(lane_); });
      return Outcome::Ended;
    }
    if (++running_.arrived_lanes == running_.tasks.size()) {
      pipeline.legs[leg_ - 1] = {};
      running_.arrived_lanes = 0;
      running_.earlier_sequences += running_.sequences.exchange(0);
      ++running_.leg;
      running_.wake_tasks();
    }
    return Outcome::Progress;
  }

  void end_pipeline() {
    Pipeline& pipeline = running_.pipeline;
    if (!running_.is_stopped && pipeline.sink.op) {
      guarded([&] { call(pipeline.sink, [](Sink& op) { op.end(); }); });
    }
    // Frees the operators' memory now, rather than when the result is closed.
    pipeline = {};
    // Read once, since the first dependent may end, and stop this, before the next is released.
    const bool is_complete = !running_.is_stopped;
    for (Running* dependent : running_.dependents) {
      if (is_complete && --dependent->unmet_prerequisites == 0) dependent->wake_tasks();
    }
    for (Running* feeder : running_.feeders) feeder->stop();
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
      const WantedWork work(running_.is_stopped);
      body();
    } catch (const WantedWork::Dropped& dropped) {
      if (!running_.is_stopped) execution_.interrupt(dropped);
    } catch (...) {
      delay_stop();
      execution_.interrupt(to_error(std::current_exception()));
    }
  }

  Execution& execution_;
  Running& running_;
  size_t lane_;
  size_t leg_ = 0;
  /// Of the piece that is on its way through the transforms.
  uint64_t sequence_ = 0;
  bool is_last_ = true;
  std::atomic<State> state_ = State::Running;
};

void Execution::Running::wake_tasks() const {
  for (const auto& task : tasks) task->wake();
}

void Execution::Running::stop() {
  if (is_stopped.exchange(true)) return;
  wake_tasks();
  for (Running* feeder : feeders) feeder->stop();
}

Execution::Execution(std::vector<Pipeline> pipelines, QueryContext& context, Profile& profile,
                     ThreadPool& pool, Waker& on_end)
    : context_(context), profile_(profile), pool_(pool), on_end_(on_end) {
  for (Pipeline& pipeline : pipelines) {
    Running& running = *pipelines_.emplace_back(std::make_unique<Running>());
    running.pipeline = std::move(pipeline);
    for (const size_t feeder : running.pipeline.feeders)
      running.feeders.push_back(pipelines_[feeder].get());
    for (const size_t earlier : running.pipeline.prerequisites)
      pipelines_[earlier]->dependents.push_back(&running);
    running.unmet_prerequisites = running.pipeline.prerequisites.size();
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
  for (const auto& running : pipelines_) running->stop();
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] { return live_tasks_ == 0; });
}

bool Execution::has_ended() const {
  const std::scoped_lock lock(mutex_);
  return live_tasks_ == 0;
}

void Execution::interrupt(const Error& reason) {
  context_.stop.raise(reason);
  for (const auto& running : pipelines_) running->stop();
}

void Execution::task_ended() {
  const std::scoped_lock lock(mutex_);
  if (--live_tasks_ > 0) return;
  on_end_.wake();
  ended_.notify_all();
}

}  // namespace riffle
