#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "api/result_queue.h"
#include "exec/execution.h"
#include "plan/plan.h"
#include "riffle/connection.h"

namespace riffle {

struct CopySpec;

/// One statement's run, from before it is bound until its result is dropped.
class Query : private Waker {
 public:
  Query(Settings settings, std::shared_ptr<MemoryBudget> budget, std::shared_ptr<ThreadPool> pool,
        Watcher watcher);

  QueryContext& context() { return context_; }
  const QueryContext& context() const { return context_; }
  const Profile& profile() const { return profile_; }
  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  /// Throws once the query should stop. On the thread that made it, this also asks the watcher.
  void check_stop();

  /// Starts an optimized plan. A query that is never started has no columns and no rows.
  void start(Plan plan);

  /// Instead of start(): runs the plan to its end, into files. Returns how many rows it wrote.
  uint64_t copy(Plan plan, const CopySpec& spec);

  /// Before or instead of start(): runs an optimized plan to its end. The rows count against the
  /// budget for as long as they are kept.
  std::vector<Batch> collect(const Plan& plan);

  /// As Result::next and Result::close.
  std::shared_ptr<arrow::RecordBatch> next();
  void close();

  /// Stops counting when the query has ended.
  int64_t elapsed_micros() const;

 private:
  /// Makes the queue that next() reads.
  Profiled<Sink> open_result();
  void wake() override;
  void wait();
  void ask_watcher();
  double progress() const;
  void end();

  std::shared_ptr<ThreadPool> pool_;
  Watcher watcher_;
  std::thread::id maker_ = std::this_thread::get_id();
  int64_t last_watched_micros_ = 0;

  QueryContext context_;
  Profile profile_;
  Plan plan_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<ResultQueue> queue_;
  std::atomic<bool> is_consumed_ = false;
  std::atomic<int64_t> ended_micros_ = -1;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_woken_ = false;

  /// Last, so that its tasks end before anything that they use is destroyed.
  std::optional<Execution> execution_;
};

}  // namespace riffle
