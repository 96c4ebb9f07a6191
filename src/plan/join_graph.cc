#include "plan/join_graph.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "expr/build.h"
#include "plan/joins.h"
#include "plan/known_bounds.h"
#include "plan/predicates.h"

namespace riffle {
namespace {

bool is_within(Relations part, Relations whole) { return (part & ~whole) == 0; }
bool overlap(Relations a, Relations b) { return (a & b) != 0; }

}  // namespace

const JoinGraph::EqualSet::Member* JoinGraph::EqualSet::member_in(Relations set) const {
  const auto found = std::ranges::find_if(
      members, [&](const Member& member) { return overlap(member.relation, set); });
  return found != members.end() ? &*found : nullptr;
}

bool JoinGraph::Predicate::applies(Relations a, Relations b) const {
  return is_within(needs, a | b) && !is_within(needs, a) && !is_within(needs, b);
}

bool JoinGraph::can_hold(const PlanNode& node) {
  if (!is_join(node, JoinKind::Inner)) return false;
  const Join& join = *node.as<Join>();
  return join.keys.empty() && !(join.condition && is_volatile(*join.condition));
}

JoinGraph::JoinGraph(const Plan& tree, const std::function<Plan(const Plan&)>& prepare,
                     Estimator& estimator, const ExprContext& exprs)
    : estimator_(estimator), exprs_(exprs), hints_(tree->as<Join>()->hints) {
  Exprs safe;
  std::vector<Risky> risky;
  size_t joins_left = std::numeric_limits<Relations>::digits - 1;
  take_apart(tree, prepare, joins_left, safe, risky);
  for (const ExprPtr& conjunct : safe) add_safe(conjunct);
  for (const Risky& conjunct : risky) add_risky(conjunct);
  filter_relations();
}

bool JoinGraph::belongs(const PlanNode& node) const {
  if (!can_hold(node)) return false;
  const Join& join = *node.as<Join>();
  // A cross product has no use for hints, and another order may avoid it.
  return !join.condition ||
         (join.hints.strategy == hints_.strategy && join.hints.is_colocated == hints_.is_colocated);
}

Relations JoinGraph::take_apart(const Plan& plan, const std::function<Plan(const Plan&)>& prepare,
                                size_t& joins_left, Exprs& safe, std::vector<Risky>& risky) {
  if (!belongs(*plan) || joins_left == 0) {
    const Relations relation = Relations{1} << relations_.size();
    relations_.push_back(prepare(plan));
    for (const PlanColumn& column : plan->output) owners_[column.id] = relation;
    return relation;
  }
  --joins_left;
  Relations scope = 0;
  for (const Plan& input : plan->inputs) {
    scope |= take_apart(input, prepare, joins_left, safe, risky);
  }
  KnownBounds bounds(*plan);
  for (const ExprPtr& conjunct : conditions_of(*plan->as<Join>())) {
    if (bounds.may_fail(*conjunct) || relations_of(*conjunct) == 0) {
      risky.push_back({.expr = conjunct, .scope = scope});
    } else {
      safe.push_back(conjunct);
    }
  }
  return scope;
}

Relations JoinGraph::relations_of(const Expr& expr) const {
  Relations read = 0;
  for (const ColumnId id : columns_of(expr)) read |= owners_.at(id);
  return read;
}

Relations JoinGraph::connected_to(Relations set) const {
  for (Relations before = 0; before != set;) {
    before = set;
    for (const EqualSet& equal : sets_) set |= overlap(equal.relations, set) ? equal.relations : 0;
    for (const Predicate& other : predicates_) set |= overlap(other.needs, set) ? other.needs : 0;
  }
  return set;
}

JoinGraph::Predicate JoinGraph::predicate_of(const ExprPtr& conjunct) const {
  Predicate predicate{.expr = conjunct,
                      .needs = relations_of(*conjunct),
                      .selectivity = estimator_.selectivity({conjunct}, relations_)};
  if (const std::optional<Join::Key> key = as_equality(*conjunct)) {
    predicate.left = relations_of(*key->left);
    predicate.right = relations_of(*key->right);
  }
  return predicate;
}

void JoinGraph::add_safe(const ExprPtr& conjunct) {
  Predicate predicate = predicate_of(conjunct);
  if (is_call(*conjunct, "=") && std::has_single_bit(predicate.left) &&
      std::has_single_bit(predicate.right)) {
    return equate(conjunct->args[0], conjunct->args[1]);
  }
  predicates_.push_back(std::move(predicate));
}

void JoinGraph::add_risky(const Risky& risky) {
  Predicate predicate = predicate_of(risky.expr);
  // It waits for the joins that might guard it. But an equality that is the only tie between two
  // parts of the tree need not wait for a cross product with a third.
  const bool is_only_tie = predicate.left != 0 && predicate.right != 0 &&
                           !overlap(connected_to(predicate.left), predicate.right);
  predicate.needs = risky.scope & (is_only_tie ? connected_to(predicate.needs) : risky.scope);
  predicates_.push_back(std::move(predicate));
}

size_t JoinGraph::set_with(const ExprPtr& expr) {
  for (size_t i = 0; i < sets_.size(); ++i) {
    for (const EqualSet::Member& member : sets_[i].members) {
      if (equivalent(*member.expr, *expr)) return i;
    }
  }
  const EqualSet::Member member{.expr = expr,
                                .relation = relations_of(*expr),
                                .domain = estimator_.domain(*expr, relations_)};
  sets_.push_back({.members = {member}, .relations = member.relation, .domain = member.domain});
  return sets_.size() - 1;
}

void JoinGraph::equate(const ExprPtr& a, const ExprPtr& b) {
  const size_t kept = set_with(a);
  const size_t merged = set_with(b);
  if (kept == merged) {
    // It still drops the rows in which the expression is NULL.
    if (equivalent(*a, *b)) predicates_.push_back(predicate_of(make_not(make_is_null(a))));
    return;
  }
  EqualSet& set = sets_[kept];
  std::ranges::move(sets_[merged].members, std::back_inserter(set.members));
  set.relations |= sets_[merged].relations;
  set.domain = shared_domain(set.domain, sets_[merged].domain);
  sets_.erase(sets_.begin() + static_cast<ptrdiff_t>(merged));
}

void JoinGraph::filter_relations() {
  std::vector<Exprs> filters(size());
  for (const EqualSet& set : sets_) {
    for (const EqualSet::Member& member : set.members) {
      const EqualSet::Member* first = set.member_in(member.relation);
      if (first == &member) continue;
      filters[std::countr_zero(member.relation)].push_back(
          make_comparison(Comparison::Equal, first->expr, member.expr, exprs_));
    }
  }
  for (const Predicate& predicate : predicates_) {
    if (!std::has_single_bit(predicate.needs)) continue;
    filters[std::countr_zero(predicate.needs)].push_back(predicate.expr);
  }
  for (size_t i = 0; i < size(); ++i) relations_[i] = filtered(relations_[i], filters[i]);
}

double JoinGraph::key_selectivity(Relations joined, Relations added) const {
  double independent = 1;
  for (const EqualSet& set : sets_) {
    if (overlap(set.relations, joined) && overlap(set.relations, added)) {
      independent /= set.domain.distinct;
    }
  }
  // Several keys that it shares with one other relation are the parts of a compound key.
  double correction = 1;
  std::vector<Domain> parts;
  for (Relations rest = joined; rest != 0; rest &= rest - 1) {
    const Relations other = rest & -rest;
    double product = 1;
    parts.clear();
    for (const EqualSet& set : sets_) {
      if (!is_within(added | other, set.relations)) continue;
      parts.push_back({.distinct = set.domain.distinct,
                       .table_rows = std::min(set.member_in(added)->domain.table_rows,
                                              set.member_in(other)->domain.table_rows)});
      product *= set.domain.distinct;
    }
    correction = std::max(correction, product / key_combinations(parts));
  }
  return std::min(1.0, independent * correction);
}

double JoinGraph::rows(Relations set) {
  const Relations added = std::bit_floor(set);
  const Relations joined = set ^ added;
  const auto found = rows_.find(set);
  if (found != rows_.end()) return found->second;
  double count = estimator_.rows(relations_[std::countr_zero(added)]);
  if (joined != 0) {
    count *= rows(joined) * key_selectivity(joined, added);
    for (const Predicate& predicate : predicates_) {
      if (predicate.applies(joined, added)) count *= predicate.selectivity;
    }
  }
  return rows_[set] = count;
}

Link JoinGraph::link(Relations a, Relations b) const {
  for (const EqualSet& set : sets_) {
    if (overlap(set.relations, a) && overlap(set.relations, b)) return Link::Keys;
  }
  Link best = Link::None;
  for (const Predicate& predicate : predicates_) {
    if (!predicate.applies(a, b)) continue;
    const auto has_sides = [&](Relations one, Relations other) {
      return is_within(predicate.left, one) && is_within(predicate.right, other);
    };
    if (predicate.left != 0 && predicate.right != 0 && (has_sides(a, b) || has_sides(b, a))) {
      return Link::Keys;
    }
    best = Link::Condition;
  }
  return best;
}

Plan JoinGraph::join(Plan left, Relations a, Plan right, Relations b) const {
  Exprs conjuncts;
  for (const EqualSet& set : sets_) {
    if (!overlap(set.relations, a) || !overlap(set.relations, b)) continue;
    conjuncts.push_back(
        make_comparison(Comparison::Equal, set.member_in(a)->expr, set.member_in(b)->expr, exprs_));
  }
  for (const Predicate& predicate : predicates_) {
    if (predicate.applies(a, b)) conjuncts.push_back(predicate.expr);
  }
  Join step{.hints = hints_};
  set_conditions(step, conjuncts);
  return make_join(std::move(left), std::move(right), std::move(step));
}

}  // namespace riffle
