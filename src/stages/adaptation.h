#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "stages/rules/rules.h"

namespace riffle {

struct AdaptiveRule {
  std::string name;
  std::function<std::optional<Proposal>(const Situation&)> propose;
};

/// In the order in which they are asked.
std::vector<AdaptiveRule> adaptive_rules();

/// What a rule proposed.
struct Adaptation {
  std::string rule;
  StageId stage = 0;
  std::string reason;
  /// Why the validator rejected it. Empty if it took effect.
  std::string objection;
};

/// Keeps a query's plan, and lets rules change the part that has not started.
class AdaptivePlan {
 public:
  AdaptivePlan(Plan first, std::vector<AdaptiveRule> rules);

  const Plan& first() const { return first_; }
  const Plan& present() const { return present_; }
  const StageGraph& stages() const { return stages_; }
  std::span<const Adaptation> history() const { return history_; }

  /// For each barrier.
  void adapt(const Progress& progress, const Settings& settings, uint32_t workers);

 private:
  Plan first_;
  Plan present_;
  StageGraph stages_;
  uint32_t thread_budget_;
  std::vector<AdaptiveRule> rules_;
  std::vector<Adaptation> history_;
};

}  // namespace riffle
