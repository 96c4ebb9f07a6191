#include "exec/query_context.h"

#include <algorithm>
#include <utility>

namespace riffle {

QueryContext::QueryContext(Settings chosen, std::shared_ptr<MemoryBudget> budget)
    : settings(std::move(chosen)),
      memory(std::make_shared<MemoryAccount>(std::move(budget))),
      stop(settings.timeout_ms),
      spill(settings.temp_directory, counters) {}

size_t QueryContext::lane_bytes(size_t parts, size_t most) const {
  return std::min(most, settings.memory_limit / lanes() / parts);
}

bool QueryContext::should_spill(size_t bytes) const {
  // The rest of the budget is for what cannot wait: pages, batches in flight, and the spill itself.
  const MemoryBudget& budget = memory->budget();
  const bool is_short = budget.used() > budget.limit() / 5 * 3;
  return settings.force_spill || (is_short && bytes >= lane_bytes(32, size_t{4} << 20));
}

}  // namespace riffle
