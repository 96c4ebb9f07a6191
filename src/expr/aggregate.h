#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "columns/column.h"
#include "columns/direction.h"
#include "expr/expr.h"

namespace riffle {

/// The running states of one aggregate, one for each group. For one thread at a time.
///
/// States leave and come back as ordinary columns, called partials, so they can be partitioned,
/// spilled and combined like any rows.
class AggregateStates {
 public:
  virtual ~AggregateStates() = default;

  /// Adds states that have seen no row, until there are `groups`.
  virtual void grow(size_t groups) = 0;

  /// Adds row i of `args` to the state groups[i], or to state 0 if `groups` is null.
  virtual void update(const Batch& args, const uint32_t* groups) = 0;
  /// The same for rows of partials(). A state's rows come before those that are merged into it.
  virtual void merge(const Batch& partials, const uint32_t* groups) = 0;

  // Each gives a row for each of `groups`, and leaves the states as they are.
  virtual Batch partials(Rows groups) const = 0;
  virtual Column results(Rows groups) const = 0;

  virtual size_t held_bytes() const = 0;
};

struct OrderKey {
  ExprPtr expr;
  Direction direction;
};

/// How much of an aggregate's work a function does. See expr/aggregate_phases.h.
enum class AggregatePhase : uint8_t { Whole, Partial, Final };

/// An aggregate function with its overload chosen.
struct BoundAggregate {
  /// As a plan shows it, with any constant arguments that it has absorbed.
  std::string name;
  Type type;
  std::vector<Type> partial_types;
  std::function<std::unique_ptr<AggregateStates>()> make_states;
  /// The result for no rows: 0 for count, and NULL for most.
  Value if_empty = Value();
  /// Whether the result depends on the order of the rows, as that of first() or list() does.
  bool depends_on_order = false;
  /// Whether a state grows with its rows, as that of median() or list() does.
  bool keeps_rows = false;
  /// If it `depends_on_order`: the same function with `keys` as further arguments. It sees its rows
  /// in their order, however they arrive.
  std::function<BoundAggregate(const std::vector<OrderKey>& keys)> ordered_by;

  /// What make_aggregate_call was given, from which another process can bind the same function.
  struct Origin {
    std::string name;
    Exprs args;
  };
  Origin origin;
  AggregatePhase phase = AggregatePhase::Whole;
};

struct AggregateCall {
  std::shared_ptr<const BoundAggregate> function;
  Exprs args;
  bool is_distinct = false;
  /// May be null.
  ExprPtr filter;
  std::vector<OrderKey> order;
};

bool is_aggregate_name(std::string_view name);
std::vector<std::string> aggregate_names();

/// Chooses the overload and converts the arguments. `count(*)` is "count" of no arguments.
AggregateCall make_aggregate_call(std::string_view name, Exprs args, const ExprContext& context);

std::string to_sql(const AggregateCall& call);

}  // namespace riffle
