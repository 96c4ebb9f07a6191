#pragma once

#include <memory>

#include "base/counters.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/stop_signal.h"
#include "storage/spill_file.h"

namespace riffle {

/// What all the operators of one query share.
struct QueryContext {
  /// Among how many tasks of a query the threads and the memory_limit are divided.
  struct Sharers {
    size_t of_threads = 1;
    size_t of_memory = 1;
  };

  QueryContext(Settings chosen, std::shared_ptr<MemoryBudget> budget);
  /// For one task of a stage. Its `settings` hold its own share.
  QueryContext(Settings chosen, std::shared_ptr<MemoryAccount> account, Sharers sharers);

  /// How many tasks run each pipeline.
  size_t lanes() const { return settings.threads; }

  /// The size of something that each lane holds: 1/`parts` of its share of memory, up to `most`.
  size_t lane_bytes(size_t parts, size_t most) const;

  /// Whether an operator that holds `bytes` and can spill them should do so now.
  bool should_spill(size_t bytes) const;

  const Settings settings;
  const std::shared_ptr<MemoryAccount> memory;
  StopSignal stop;
  Counters counters;
  SpillFile spill;

 private:
  size_t memory_sharers_;
};

}  // namespace riffle
