#include "stages/test_pauses.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "base/error.h"
#include "plan/plan.h"

namespace riffle {
namespace {

const char* folder() {
  static const char* const path = secure_getenv("RIFFLE_TEST_PAUSES");
  return path;
}

void pause_if_armed(std::string_view phase, uint64_t passed_batches) {
  const std::string path = text("{}/{}", folder(), phase);
  std::ifstream file(path);
  uint64_t due = 0;
  file >> due;
  if (!file.is_open() || passed_batches < due) return;
  if (std::rename(path.c_str(), text("{}.{}", path, getpid()).c_str()) == 0) std::raise(SIGSTOP);
}

class PausingSource : public Source {
 public:
  PausingSource(std::shared_ptr<Source> rows, std::string_view phase)
      : rows_(std::move(rows)), phase_(phase) {}

  Pulled pull(size_t lane, Waker& waker) override {
    Pulled pulled = rows_->pull(lane, waker);
    const auto* piece = std::get_if<Piece>(&pulled);
    if (piece != nullptr && piece->batch.rows > 0) pause_if_armed(phase_, batches_++);
    return pulled;
  }

 private:
  const std::shared_ptr<Source> rows_;
  const std::string_view phase_;
  std::atomic<uint64_t> batches_ = 0;
};

std::string_view phase_of(const PlanNode& source) {
  if (source.as<Scan>() != nullptr) return "scan";
  if (source.as<Fetch>() != nullptr) return "fetch";
  return source.as<Exchange>() != nullptr ? "exchange" : "";
}

}  // namespace

void pause_at_barrier() {
  if (folder() != nullptr) pause_if_armed("barrier", 0);
}

void add_pauses(std::span<Pipeline> pipelines) {
  if (folder() == nullptr) return;
  for (Pipeline& pipeline : pipelines) {
    for (Leg& leg : pipeline.legs) {
      const std::string_view phase = phase_of(*leg.source.profile->node);
      if (!phase.empty()) leg.source.op = std::make_shared<PausingSource>(leg.source.op, phase);
    }
  }
}

}  // namespace riffle
