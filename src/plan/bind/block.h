#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "plan/bind/binding.h"
#include "plan/expr_index.h"

namespace riffle::binding {

/// When a SELECT can compute a value, earliest first.
enum class Phase : uint8_t { Input, Aggregate, Window, Unnest };

/// A subquery in an expression.
struct Subquery {
  /// Single, or Mark with the test of an ANY.
  JoinKind kind = JoinKind::Single;
  Plan plan;
  ExprPtr test;
};

/// A window with its named windows written out.
struct WindowParts {
  std::span<const ast::ExprPtr> partition;
  std::span<const ast::OrderItem> order;
  const ast::Frame* frame = nullptr;
};

/// What a SELECT asks of its groups: aggregates, and calls of grouping().
struct GroupResults {
  std::vector<Defined<AggregateCall>> calls;
  /// Each has positions among the keys.
  std::vector<Defined<std::vector<size_t>>> groupings;
};

/// Aggregates `input` by each set of `grouping`. `keys` are the columns that its keys become.
Plan aggregate_sets(Plan input, const GroupKeys& grouping, std::span<const PlanColumn> keys,
                    GroupResults results, Binding& binding);

/// Turns the expressions of one SELECT into steps above its FROM.
///
/// All of them are bound first, in terms of the input's columns. Meanwhile each aggregate, window
/// function, unnest and subquery is added here, and a column stands in for it. Then the steps are
/// built in SQL's order, and resolve() restates an expression in terms of the steps so far.
class Block {
 public:
  Block(Plan input, SourceSpan span, Binding& binding);

  void define_windows(std::span<const ast::NamedWindow> named);
  WindowParts parts_of(const ast::Window& window) const;

  // Each returns the column that stands in for the value.
  ExprPtr add_aggregate(AggregateCall call, SourceSpan span);
  ExprPtr add_grouping(Exprs keys, SourceSpan span);
  ExprPtr add_window(Exprs partition, std::vector<OrderKey> order, WindowCall call,
                     SourceSpan span);
  ExprPtr add_unnest(ExprPtr list, SourceSpan span);
  ExprPtr add_subquery(Subquery subquery, SourceSpan span);

  /// Whether the column is one of the input, or stands in for something here.
  bool owns(ColumnId id) const { return is_input(id) || stand_ins_.contains(id); }
  bool has_aggregates() const { return !aggregates_.empty() || !groupings_.empty(); }
  bool has_subqueries() const { return !subqueries_.empty(); }
  Phase phase_of(const Expr& expr) const { return latest_of(columns_of(expr)).phase; }
  /// Throws if `expr` needs a phase after `last`. `place` is where it stands: "WHERE".
  void require(Phase last, const Expr& expr, std::string_view place) const;

  void filter(const ExprPtr& predicate);
  void group(GroupKeys grouping);
  void compute_windows();
  void compute_unnests();
  /// May add the joins of subqueries to the plan.
  ExprPtr resolve(const ExprPtr& expr);
  const Plan& plan() const { return plan_; }
  /// Goes on from a plan that has none of the subqueries joined.
  void restart(Plan plan);

  /// For the condition of an outer join: joins each subquery to the side whose columns it reads.
  ExprPtr resolve_on_sides(const ExprPtr& condition, Plan& left, Plan& right);

 private:
  /// When a value can be computed, and the call that makes it so late.
  struct Timing {
    Phase phase = Phase::Input;
    SourceSpan span;
  };

  struct PendingSubquery {
    Subquery subquery;
    /// The columns from outside that it or its test reads, ascending.
    std::vector<ColumnId> reads;
    SourceSpan span;
    /// Its value for every row, once the plan has that.
    ExprPtr joined;
  };

  /// Makes the condition under which a part of an expression is evaluated. Empty means always.
  using Guard = std::function<ExprPtr()>;

  bool is_input(ColumnId id) const;
  PlanColumn stand_in(std::string name, Type type, Timing timing);
  Timing latest_of(std::span<const ColumnId> columns) const;
  void resolve_call(AggregateCall& call);
  ExprPtr over_groups(const ExprPtr& expr) const;
  ExprPtr join_subqueries(const ExprPtr& expr, const Guard& guard);
  ExprPtr join_in_branches(const Expr& choice, const Guard& guard);
  ExprPtr join_subquery(PendingSubquery& pending, const Guard& guard);
  bool reads_subquery(const Expr& expr) const;
  void extend(Plan plan);

  Binding& binding_;
  SourceSpan span_;
  Plan input_;
  /// Of its columns. Made when first needed, since a pipeline has a block for each of its steps.
  mutable std::unordered_set<ColumnId> input_ids_;
  Plan plan_;
  std::map<ColumnId, Timing> stand_ins_;
  std::map<std::string, WindowParts> named_windows_;

  std::vector<Defined<AggregateCall>> aggregates_;
  std::vector<Defined<Exprs>> groupings_;
  std::vector<Window> windows_;
  /// By the hash of their operands: positions in aggregates_, and among the calls of a window.
  std::unordered_multimap<size_t, size_t> aggregate_positions_;
  std::unordered_multimap<size_t, size_t> window_call_positions_;
  std::vector<Defined<ExprPtr>> unnests_;
  std::map<ColumnId, PendingSubquery> subqueries_;
  /// Set once the rows are grouped.
  std::optional<std::vector<PlanColumn>> keys_;
  /// A constant is a key only where GROUP BY names that very item.
  ExprIndex key_positions_{ExprIndex::Constants::Distinct};
};

/// The places of a call's expressions.
std::vector<ExprPtr*> exprs_of(AggregateCall& call);

}  // namespace riffle::binding
