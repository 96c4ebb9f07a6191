#include "exec/query_context.h"

#include <algorithm>
#include <utility>

namespace riffle {

namespace {

Settings share_of(Settings settings, QueryContext::Sharers sharers) {
  // Few of many tasks are at their peak together, and a tiny share would make all of them crawl.
  const uint64_t least_share = std::min(settings.memory_limit / 8, uint64_t{32} << 20);
  settings.memory_limit =
      std::max(settings.memory_limit / std::max<size_t>(sharers.of_memory, 1), least_share);
  settings.threads =
      std::max<uint64_t>(settings.threads / std::max<size_t>(sharers.of_threads, 1), 1);
  // A lane holds a page and a dictionary of each column that it reads, however small its batches.
  constexpr uint64_t least_lane_bytes = 24'000'000;
  settings.threads =
      std::clamp<uint64_t>(settings.memory_limit / least_lane_bytes, 1, settings.threads);
  return settings;
}

}  // namespace

QueryContext::QueryContext(Settings chosen, std::shared_ptr<MemoryBudget> budget)
    : QueryContext(std::move(chosen), std::make_shared<MemoryAccount>(std::move(budget)), {}) {}

QueryContext::QueryContext(Settings chosen, std::shared_ptr<MemoryAccount> account, Sharers sharers)
    : settings(share_of(std::move(chosen), sharers)),
      memory(std::move(account)),
      stop(settings.timeout_ms),
      spill(settings.temp_directory, counters),
      memory_sharers_(std::max<size_t>(sharers.of_memory, 1)) {}

size_t QueryContext::lane_bytes(size_t parts, size_t most) const {
  // Beside other queries, this one plans for what they leave.
  const size_t limit = settings.memory_limit;
  const size_t own = memory->used();
  const size_t others = (std::max(memory->budget().used(), own) - own) / memory_sharers_;
  return std::min(most, (limit - std::min(others, limit - limit / 8)) / lanes() / parts);
}

bool QueryContext::should_spill(size_t bytes) const {
  // The rest of the budget is for what cannot wait: pages, batches in flight, and the spill itself.
  const MemoryBudget& budget = memory->budget();
  const bool is_short = budget.used() > budget.limit() / 5 * 3;
  return settings.force_spill || (is_short && bytes >= lane_bytes(32, size_t{4} << 20));
}

}  // namespace riffle
