#include "stages/adaptation.h"

#include <utility>

#include "stages/validator.h"

namespace riffle {

std::vector<AdaptiveRule> adaptive_rules() {
  // A stage that does not run needs no other change, and a broadcast replaces the partitions that
  // the last two regroup. Those that coalescing has joined can be split, but not the reverse.
  return {{"skip_empty_build", skip_empty_build},
          {"broadcast_join", broadcast_join},
          {"coalesce_partitions", coalesce_partitions},
          {"split_skew", split_skew}};
}

AdaptivePlan::AdaptivePlan(Plan first, std::vector<AdaptiveRule> rules)
    : first_(std::move(first)),
      present_(first_),
      stages_(stages_of(first_)),
      thread_budget_(largest_group(stages_)),
      rules_(std::move(rules)) {}

void AdaptivePlan::adapt(const Progress& progress, const Settings& settings, uint32_t workers) {
  for (const AdaptiveRule& rule : rules_) {
    // A rule that never runs out of proposals must not hold up the query.
    for (size_t turns = stages_.size(); turns > 0; --turns) {
      std::optional<Proposal> proposal =
          rule.propose({present_, stages_, progress, settings, workers, thread_budget_});
      if (!proposal) break;
      history_.push_back(
          {.rule = rule.name,
           .stage = proposal->stage,
           .reason = std::move(proposal->reason),
           .objection = objection_to(proposal->plan, present_, progress, thread_budget_)});
      if (!history_.back().objection.empty()) break;
      present_ = std::move(proposal->plan);
      stages_ = stages_of(present_);
    }
  }
}

}  // namespace riffle
