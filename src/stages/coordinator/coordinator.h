#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "stages/coordinator/dispatcher.h"

namespace riffle {

/// Runs the stages of one query, from a thread of its own. A failure raises the context's stop
/// signal. Safe to share among threads.
class Coordinator : private Waker {
 public:
  /// Starts at once. The context must outlive it.
  Coordinator(StagedJob job, QueryContext& context);
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;
  ~Coordinator() override;

  /// The query's rows. Call it once. All stages are stopped when the stream is destroyed, which
  /// must be before the coordinator is.
  std::shared_ptr<BatchStream> rows() { return result_.reader(); }

  /// The user has asked for rows. Until then those of other processes are held back, so that the
  /// query can still start anew if one of them is lost.
  void open(Delivery delivery) { result_.open(delivery); }
  /// How many of the first rows of a whole delivery came from runs that failed, and must be
  /// dropped.
  uint64_t void_rows() const { return result_.void_rows(); }

  /// Stops what still runs, and waits for its statistics. Not for the pool's threads.
  void finish();

  double progress() const { return progress_; }
  StagesReport report() const;
  /// The files of a COPY. Call it once its rows have ended, and after finish().
  const Written& written() const { return dispatcher_.written(); }

 private:
  void run();
  void wake() override;
  void wait();

  QueryContext& context_;
  const bool has_remote_tasks_;
  ResultRelay result_;

  std::mutex wake_mutex_;
  std::condition_variable woken_;
  bool is_woken_ = false;
  std::atomic<bool> is_finishing_ = false;
  std::atomic<double> progress_ = 0;
  std::once_flag finished_;

  mutable std::mutex mutex_;
  Dispatcher dispatcher_;
  std::thread thread_;
};

}  // namespace riffle
