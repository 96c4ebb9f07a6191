#pragma once

// Python never frees what a daemon thread holds, so a query may outlive the interpreter. It must
// end before exit() destroys the static objects that it uses.

#include <shared_mutex>

#include "riffle/result.h"

namespace riffle {

/// Call once, when the module is imported.
void end_queries_at_exit();

/// Exit waits for this lock. Its holder must give up once the interpreter has gone.
std::shared_lock<std::shared_mutex> delay_exit();

/// A result that is closed at exit if it still exists.
class TrackedResult : public Result {
 public:
  explicit TrackedResult(Result result);
  TrackedResult(const TrackedResult&) = delete;
  TrackedResult& operator=(const TrackedResult&) = delete;
  ~TrackedResult();
};

}  // namespace riffle
