#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "plan/plan.h"

namespace riffle {

struct Stage {
  /// The Exchange node through which it sends.
  Plan sender;
  /// The stage whose plan has that node. Nothing for stage 0.
  std::optional<StageId> receiver;
  /// The Exchange nodes that it reads.
  std::vector<Plan> inputs;
  /// The materialized build sides of the joins that its rows will probe.
  std::vector<StageId> builds;
  /// The top stage of its dispatch group: the stages that streaming exchanges join it to.
  StageId group = 0;

  const Exchange& exchange() const { return *sender->as<Exchange>(); }
};

/// By id. A stage has a higher id than the one that it sends to.
using StageGraph = std::map<StageId, Stage>;

StageGraph stages_of(const Plan& root);

/// The most tasks that run together.
uint32_t largest_group(const StageGraph& stages);

/// Calls `visit` for the nodes of the stage that sends through `sender`, each before its inputs.
/// The first is `sender`, and the exchanges that it reads are among them.
void for_each_node(const Plan& sender, const std::function<void(const Plan&)>& visit);

/// `root` with `node`, which must be part of it, replaced.
Plan with_replaced(const Plan& root, const Plan& node, const Plan& replacement);

}  // namespace riffle
