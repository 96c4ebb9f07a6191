#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_set>

#include "stages/worker_pool.h"

namespace riffle {

/// Reads a worker's own outputs. The tasks of a query travel side by side, so a reader may come
/// before the task that it reads, and is then given some time. Safe to share among threads.
class Arrivals {
 public:
  Arrivals(OutputReader& worker, std::chrono::milliseconds patience)
      : worker_(worker), patience_(patience) {}
  /// Waits until nothing uses the worker any more.
  ~Arrivals();

  void arrive(const std::string& output);
  void depart(const std::string& output);
  /// Ends all waiting, now and in future.
  void close();

  std::shared_ptr<BatchStream> wait_and_read(ReadRequest request);
  /// The same for a thread that may not wait.
  std::shared_ptr<BatchStream> read(const ReadRequest& request);

 private:
  OutputReader& worker_;
  const std::chrono::milliseconds patience_;

  std::mutex mutex_;
  std::condition_variable changed_;
  /// Those that are here, and those in `departed_`.
  std::unordered_set<std::string> known_;
  /// The latest to go, so that a reader that comes too late does not wait.
  std::deque<std::string> departed_;
  size_t background_reads_ = 0;
  bool is_closed_ = false;
};

}  // namespace riffle
