#pragma once

// Runs hand-made tasks, with the test as their coordinator and last reader.

#include <gmock/gmock.h>

#include <future>

#include "columns/builder.h"
#include "stages/task.h"
#include "storage/memory_file.h"

namespace riffle {

using Numbers = std::vector<int64_t>;

/// `count` numbers, `step` apart.
inline Numbers series(int64_t first, size_t count, int64_t step = 1) {
  Numbers numbers(count);
  for (int64_t& number : numbers) number = std::exchange(first, first + step);
  return numbers;
}

/// A scan of one column, whose id is 0, with a row group for each thousand rows.
inline Plan scan_of(const Column& column) {
  // One file would gather the batches into larger groups.
  std::vector<std::shared_ptr<const DataFile>> files;
  for (size_t begin = 0; begin < column.size() || files.empty(); begin += 1000) {
    const size_t rows = std::min<size_t>(1000, column.size() - begin);
    const Batch batch{.columns = {column.slice(begin, rows)}, .rows = rows};
    files.push_back(memory_file(std::to_string(begin), {{"n", column.type()}}, {batch}));
  }
  ColumnIds ids;
  return make_scan(std::make_shared<const Snapshot>("t", std::move(files)), ids);
}

inline Plan scan_of(const Numbers& numbers) {
  const Buffer cells = Buffer::of<int64_t>(numbers.size());
  std::ranges::copy(numbers, cells.data<int64_t>());
  return scan_of(Column::flat(TypeId::Int64, numbers.size(), cells));
}

inline Plan sending(Plan input, Exchange exchange) {
  return make_plan({.step = std::move(exchange), .inputs = {input}, .output = input->output});
}

inline Plan receiving(const Plan& sender) {
  return make_plan({.step = sender->step, .output = sender->output});
}

class Signal : public Waker {
 public:
  void wake() override {
    const std::scoped_lock lock(mutex_);
    is_set_ = true;
    changed_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, std::chrono::seconds(30), [&] { return is_set_; })) {
      throw internal_error("nothing woke the test");
    }
    is_set_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_set_ = false;
};

struct StartedTask : TaskObserver {
  void published(CutOffId /*id*/, const Key& key) override { keys.push_back(key); }
  void ended(TaskReport outcome) override { promise.set_value(std::move(outcome)); }
  void lost(const Error& cause) override { ADD_FAILURE() << cause.what(); }

  bool has_ended() const {
    return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  const TaskReport& report() const {
    if (future.wait_for(std::chrono::seconds(30)) != std::future_status::ready) {
      throw internal_error("the task did not end");
    }
    return future.get();
  }

  Plan plan;
  OutputHandle handle;
  std::vector<Key> keys;
  std::promise<TaskReport> promise;
  std::shared_future<TaskReport> future = promise.get_future();
  std::shared_ptr<Output> output = std::make_shared<Output>();
  std::unique_ptr<TaskLease> lease;
};

/// The parameter is the number of threads.
class TasksTest : public testing::TestWithParam<size_t>, public OutputReader {
 public:
  std::shared_ptr<BatchStream> read(const ReadRequest& request) override {
    const std::scoped_lock lock(mutex_);
    return tasks_.at(std::stoul(request.from.id)).output->read(request);
  }

 public:
  TasksTest() {
    settings.threads = GetParam();
    settings.memory_limit = memory->budget().limit();
  }

  void TearDown() override {
    for (StartedTask& task : tasks_) task.lease.reset();
    EXPECT_EQ(memory->used(), 0U);
  }

  StartedTask& start(TaskSpec spec) {
    const std::scoped_lock lock(mutex_);
    StartedTask& task = tasks_.emplace_back();
    task.plan = spec.plan;
    task.handle.id = std::to_string(tasks_.size() - 1);
    spec.settings = settings;
    task.lease = std::make_unique<Task>([spec](const ListingContext&) { return spec; }, task.output,
                                        memory, pool, *this, task);
    return task;
  }

  static ReadRequest request_of(const StartedTask& task, uint32_t receiver = 0) {
    return read_requests(*task.plan, receiver, {&task.handle, 1}).at(0);
  }

  std::optional<Batch> next(BatchStream& stream) {
    while (true) {
      auto taken = stream.take(signal);
      if (auto* batch = std::get_if<Batch>(&taken)) return std::move(*batch);
      if (std::holds_alternative<Exhausted>(taken)) return std::nullopt;
      signal.wait();
    }
  }

  /// The first column of all rows.
  Numbers drain(const std::shared_ptr<BatchStream>& stream) {
    Numbers numbers;
    while (const std::optional<Batch> batch = next(*stream)) {
      largest_batch = std::max(largest_batch, batch->rows);
      const Column flat = batch->columns[0].flattened();
      numbers.insert(numbers.end(), flat.cells<int64_t>(), flat.cells<int64_t>() + batch->rows);
    }
    return numbers;
  }

  /// Returns once every task has ended or is blocked.
  void settle() {
    pool.resize(1);
    for (int round = 0; round < 200; ++round) {
      std::promise<void> ran;
      pool.submit([&] { ran.set_value(); });
      ran.get_future().wait();
    }
    pool.resize(GetParam());
  }

  Settings settings;
  std::shared_ptr<MemoryAccount> memory =
      std::make_shared<MemoryAccount>(std::make_shared<MemoryBudget>(size_t{1} << 30));
  Signal signal;
  size_t largest_batch = 0;
  ThreadPool pool{GetParam()};

 private:
  std::mutex mutex_;
  std::deque<StartedTask> tasks_;
};

}  // namespace riffle
