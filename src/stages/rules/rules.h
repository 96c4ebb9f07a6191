#pragma once

// Each rule looks at the finished stages, and may propose one change to those that are pending.
// adaptation.cc gives their order.

#include <optional>
#include <string>

#include "base/settings.h"
#include "stages/progress.h"
#include "stages/stage_graph.h"

namespace riffle {

struct Situation {
  const Plan& plan;
  const StageGraph& stages;
  const Progress& progress;
  const Settings& settings;
  /// How many processes share the tasks.
  uint32_t workers = 1;
  /// The most tasks that may run together.
  uint32_t thread_budget = 0;
};

struct Proposal {
  Plan plan;
  /// The stage that it is about, and the sizes that speak for it.
  StageId stage = 0;
  std::string reason;
};

/// Gives no tasks to the stages whose rows a join with an empty build side would drop.
std::optional<Proposal> skip_empty_build(const Situation& now);

/// Turns a shuffle join with a small side into a broadcast.
std::optional<Proposal> broadcast_join(const Situation& now);

/// Has one task read several small partitions that lie side by side.
std::optional<Proposal> coalesce_partitions(const Situation& now);

/// Divides each oversized partition of a join among several tasks.
std::optional<Proposal> split_skew(const Situation& now);

}  // namespace riffle
