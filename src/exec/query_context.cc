#include "exec/query_context.h"

#include <algorithm>
#include <utility>

namespace riffle {

namespace {

/// A lane holds a page and a dictionary of each column that it reads, however small its batches.
Settings within_memory(Settings settings) {
  constexpr uint64_t least_lane_bytes = 24'000'000;
  settings.threads =
      std::clamp<uint64_t>(settings.memory_limit / least_lane_bytes, 1, settings.threads);
  return settings;
}

}  // namespace

QueryContext::QueryContext(Settings chosen, std::shared_ptr<MemoryBudget> budget)
    : settings(within_memory(std::move(chosen))),
      memory(std::make_shared<MemoryAccount>(std::move(budget))),
      stop(settings.timeout_ms),
      spill(settings.temp_directory, counters) {}

size_t QueryContext::lane_bytes(size_t parts, size_t most) const {
  // Beside other queries, this one plans for what they leave.
  const size_t limit = settings.memory_limit;
  const size_t own = memory->used();
  const size_t others = std::max(memory->budget().used(), own) - own;
  return std::min(most, (limit - std::min(others, limit - limit / 8)) / lanes() / parts);
}

bool QueryContext::should_spill(size_t bytes) const {
  // The rest of the budget is for what cannot wait: pages, batches in flight, and the spill itself.
  const MemoryBudget& budget = memory->budget();
  const bool is_short = budget.used() > budget.limit() / 5 * 3;
  return settings.force_spill || (is_short && bytes >= lane_bytes(32, size_t{4} << 20));
}

}  // namespace riffle
