#include "cluster/background.h"

#include <chrono>
#include <cstdlib>
#include <limits>
#include <utility>

#include "base/thread_pool.h"

namespace riffle {
namespace {

class Background {
 public:
  /// Never destroyed, as that would wait for every job.
  static Background& instance() {
    static auto* const background = new Background();
    return *background;
  }

  void run(std::function<void()> job) {
    count(1);
    threads_.submit([this, job = std::move(job)]() mutable {
      std::exchange(job, {})();
      count(-1);
    });
  }

 private:
  Background() {
    // Calls that have just been cancelled still use Arrow and gRPC, which exit() takes apart.
    std::atexit([] { instance().let_jobs_end(); });
  }

  void count(int change) {
    const std::scoped_lock lock(mutex_);
    jobs_ += change;
    if (jobs_ == 0) idle_.notify_all();
  }

  void let_jobs_end() {
    std::unique_lock lock(mutex_);
    idle_.wait_for(lock, std::chrono::milliseconds(250), [this] { return jobs_ == 0; });
  }

  ThreadPool threads_{std::numeric_limits<int>::max()};
  std::mutex mutex_;
  std::condition_variable idle_;
  int jobs_ = 0;
};

}  // namespace

void run_in_background(std::function<void()> job) { Background::instance().run(std::move(job)); }

}  // namespace riffle
