#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "plan/estimates.h"
#include "plan/optimizer.h"

namespace riffle {

/// Bit i stands for relation i.
using Relations = uint64_t;

/// How two sets of relations can be joined, from best to worst.
enum class Link : uint8_t { Keys, Condition, None };

/// A tree of inner joins taken apart, to be put together in any order.
class JoinGraph {
 public:
  /// Whether a node can be part of such a tree.
  static bool can_hold(const PlanNode& node);

  /// `prepare` gives the plan to use for each input of the tree.
  JoinGraph(const Plan& tree, const std::function<Plan(const Plan&)>& prepare, Estimator& estimator,
            const ExprContext& exprs);

  size_t size() const { return relations_.size(); }

  /// The estimated rows of a join of `set`, which are the same in any order.
  double rows(Relations set);
  Link link(Relations a, Relations b) const;

  const Plan& relation(size_t index) const { return relations_[index]; }
  /// Joins plans of `a` and `b` on all the predicates that first apply there.
  Plan join(Plan left, Relations a, Plan right, Relations b) const;

 private:
  /// Expressions, each over one relation, that are all equal.
  struct EqualSet {
    struct Member {
      ExprPtr expr;
      Relations relation = 0;
      Domain domain;
    };

    const Member* member_in(Relations set) const;

    std::vector<Member> members;
    Relations relations = 0;
    Domain domain;
  };

  /// Any other conjunct.
  struct Predicate {
    ExprPtr expr;
    /// It applies as soon as all these are joined.
    Relations needs = 0;
    /// What the two sides read, if it is an equality.
    Relations left = 0;
    Relations right = 0;
    double selectivity = 1;

    bool applies(Relations a, Relations b) const;
  };

  /// A conjunct that may fail, and the relations that the query joins before it.
  struct Risky {
    ExprPtr expr;
    Relations scope = 0;
  };

  /// A join with other hints than the tree's top is left whole, so that it keeps them.
  bool belongs(const PlanNode& node) const;
  Relations take_apart(const Plan& plan, const std::function<Plan(const Plan&)>& prepare,
                       size_t& joins_left, Exprs& safe, std::vector<Risky>& risky);
  Relations relations_of(const Expr& expr) const;
  /// All that predicates tie to `set`.
  Relations connected_to(Relations set) const;
  Predicate predicate_of(const ExprPtr& conjunct) const;
  void add_safe(const ExprPtr& conjunct);
  void add_risky(const Risky& risky);
  void equate(const ExprPtr& a, const ExprPtr& b);
  size_t set_with(const ExprPtr& expr);
  /// Filters each relation by what concerns it alone.
  void filter_relations();
  /// The share of pairs of rows of `joined` and of the one relation `added` that agree on all sets.
  double key_selectivity(Relations joined, Relations added) const;

  Estimator& estimator_;
  const ExprContext& exprs_;
  JoinHints hints_;
  std::vector<Plan> relations_;
  std::unordered_map<ColumnId, Relations> owners_;
  std::vector<EqualSet> sets_;
  std::vector<Predicate> predicates_;
  std::unordered_map<Relations, double> rows_;
};

}  // namespace riffle
