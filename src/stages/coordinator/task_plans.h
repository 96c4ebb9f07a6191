#pragma once

#include <string>
#include <vector>

#include "stages/stage_graph.h"

namespace riffle {

struct TaskPlan {
  /// As TaskSpec::plan.
  Plan plan;
  /// The first file that it reads, if any.
  std::string file;
};

/// One for each task of the stage. The same stage always gives the same.
std::vector<TaskPlan> task_plans(const Stage& stage, const ExprContext& exprs);

/// A worker for each task. Tasks that begin with one file go to one worker from query to query, so
/// that its cache has their footers, but no worker gets more than its share of the tasks.
std::vector<std::string> assign_workers(std::span<const TaskPlan> tasks,
                                        std::span<const std::string> workers, uint64_t seed);

}  // namespace riffle
