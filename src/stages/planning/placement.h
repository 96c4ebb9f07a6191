#pragma once

#include "plan/estimates.h"
#include "stages/planning/placed.h"
#include "stages/planning/writers.h"

namespace riffle {

/// Puts exchanges wherever a step needs its rows spread or ordered in another way than they are.
class Placement {
 public:
  Placement(uint32_t tasks, bool has_workers, RuleContext& context)
      : exchanges_(tasks), has_workers_(has_workers), context_(context) {}

  /// The same rows in the same order, at one task. It may have more columns.
  Plan place(const Plan& plan);
  /// For a COPY: the Exchange that ends the stage whose tasks write those rows.
  Plan place(const Plan& plan, const Writers& writers);

 private:
  /// What the steps above want of a node's rows.
  struct Demand {
    RowOrder order = RowOrder::Matters;
    /// Whether they may stop taking rows before the last.
    bool is_limited = false;
  };
  using Inputs = std::vector<PlacedPlan>;

  PlacedPlan place(const Plan& plan, Demand demand);
  PlacedPlan place_scan(PlanNode node);
  PlacedPlan place_sort(PlanNode node, PlacedPlan input);
  PlacedPlan place_fetch(PlanNode node, PlacedPlan input);
  PlacedPlan place_window(const PlanNode& node, PlacedPlan input);
  PlacedPlan place_union(const PlanNode& node, Inputs inputs, Demand demand);
  PlacedPlan place_aggregate(const PlanNode& node, PlacedPlan input, Demand demand);
  PlacedPlan aggregate_in_phases(const Aggregate& whole, PlacedPlan input, Demand demand);
  PlacedPlan aggregate_distinct_rows(Aggregate whole, PlacedPlan input);
  PlacedPlan place_join(const PlanNode& node, Inputs inputs);
  /// Divides the scans of the sides by ranges of a key, if that is cheap.
  void colocate(const Join& join, Inputs& inputs) const;

  /// Gathers rows of which each task has kept the first `window.end()`, and keeps `window`.
  PlacedPlan gather_window(PlacedPlan rows, RowWindow window) const;
  /// Brings the rows that agree on `keys` together.
  PlacedPlan bring_together(PlacedPlan rows, const Exprs& keys, RowOrder order) const;
  /// Gives the tasks one stretch of ordered rows after another. If need be, one gets them all.
  PlacedPlan cut_into_ranges(PlacedPlan rows) const;
  /// Whether `node` is right as it is over these inputs.
  bool needs_no_exchange(const PlanNode& node, const Inputs& inputs) const;

  Exchanges exchanges_;
  bool has_workers_;
  RuleContext& context_;
  Estimator estimator_;
};

}  // namespace riffle
