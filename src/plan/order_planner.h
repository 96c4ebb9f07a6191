#pragma once

#include <optional>
#include <string>

#include "plan/estimates.h"
#include "plan/optimizer.h"
#include "plan/row_order.h"

namespace riffle {

/// What an order saves even if all rows are read, and so how much it may cost.
enum class Saving : uint8_t { Nothing, HashTable, Sort };

struct OrderRequest {
  /// Over the output of the plan that is asked.
  OrderKeys keys;
  /// The share of the plan's rows that is estimated to be read before a limit is reached.
  double share = 1;
  Saving saving = Saving::Nothing;
  /// A limit that can be moved down to this plan, if it gives the whole order.
  std::optional<uint64_t> limit;

  bool stops_early() const;
};

struct OrderedPlan {
  /// Null if the request was declined.
  Plan plan;
  /// By how many of the request's first keys it is ordered.
  size_t keys = 0;
  /// Why it was declined, in words for EXPLAIN.
  std::string obstacle;

  explicit operator bool() const { return plan != nullptr; }
};

/// Has plans give their rows in an order without reading them all first, where that pays.
class OrderPlanner {
 public:
  explicit OrderPlanner(RuleContext& context) : context_(context) {}

  /// Changes only the steps that make or carry the order, and none that has been given one.
  OrderedPlan ask(const Plan& plan, const OrderRequest& request);

  // Each of these has a step use an order of its inputs, which should begin with the request's keys
  // if there are any.
  OrderedPlan stream_groups(const Plan& plan, const OrderRequest& request);
  OrderedPlan stream_window(const Plan& plan, const OrderRequest& request);
  /// Never declines a join that has to merge, unless there are keys.
  OrderedPlan merge_join(const Plan& plan, const OrderRequest& request);

  /// Whether a filter keeps the first rows of a window's few partitions. A scan can then skip most
  /// pages, whereas a window that streams reads them all.
  bool keeps_few_ranks(const PlanNode& node);

  /// The share of its input that a step with `window` reads, if `share` of its own rows are read.
  double share_read(const Plan& input, const RowWindow& window, double share);

 private:
  static OrderedPlan declined(std::string obstacle) { return {.obstacle = std::move(obstacle)}; }
  static OrderedPlan granted(PlanNode node, const OrderRequest& request);
  /// The result of a request, with a sort for the keys that it lacks.
  static Plan completed(const OrderedPlan& ordered, const Plan& plan, const OrderKeys& keys);

  OrderedPlan ask_step(const Plan& plan, const OrderRequest& request);
  OrderRequest passed_on(const Plan& plan, size_t input, OrderRequest request);
  OrderedPlan merge_scan(const Plan& plan, const OrderRequest& request);
  OrderedPlan merge_union(const Plan& plan, const OrderRequest& request);
  OrderedPlan order_join(const Plan& plan, const OrderRequest& request);
  OrderedPlan keep_probe_order(const Plan& plan, const OrderRequest& request);
  OrderedPlan merge_by(PlanNode node, const OrderRequest& request, Saving saving, bool may_sort);

  RuleContext& context_;
  Estimator estimator_;
  /// A join tries several ways, so a long chain of joins could otherwise take exponential time.
  size_t requests_left_ = 20'000;
};

}  // namespace riffle
