#include "shutdown.h"

#include <Python.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <utility>

namespace riffle {
namespace {

const pid_t importing_process = getpid();
std::shared_mutex exit_gate;
std::mutex results_mutex;
std::set<Result*> results;

void end_queries() {
  // The child of a fork has none of the threads that this would wait for.
  if (getpid() != importing_process) return;
  exit_gate.lock();
  const std::scoped_lock lock(results_mutex);
  for (Result* result : results) result->close();
}

}  // namespace

void end_queries_at_exit() { Py_AtExit(end_queries); }

std::shared_lock<std::shared_mutex> delay_exit() { return std::shared_lock(exit_gate); }

TrackedResult::TrackedResult(Result result) : Result(std::move(result)) {
  const std::scoped_lock lock(results_mutex);
  results.insert(this);
}

TrackedResult::~TrackedResult() {
  const std::scoped_lock lock(results_mutex);
  results.erase(this);
}

}  // namespace riffle
