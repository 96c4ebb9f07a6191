#pragma once

#include <memory>

#include "columns/bounds.h"
#include "columns/column.h"
#include "expr/expr.h"

namespace riffle {

class Agenda;
class DenseIndex;
struct QueryContext;

/// The values that one key of a join's right side has: their range, and an exact bitmap or a Bloom
/// filter. Every value passes until it has been built, so a join that spills need not build it.
class JoinFilter {
 public:
  /// A predicate that is true at least for the rows whose `key` has a match. Statistics can rule it
  /// out like any other. It must not be evaluated while the filter is being built.
  static ExprPtr predicate(const std::shared_ptr<const JoinFilter>& filter, ExprPtr key);

  /// Adds the steps that build it. A NULL passes if `values` has one. `exact` is an index of just
  /// these values, if the join has one.
  void build(const Column& values, std::shared_ptr<const DenseIndex> exact, Agenda& agenda,
             const QueryContext& context);

 private:
  Column test(const Column& key) const;
  bool may_match(const Bounds& key, const Type& type) const;

  Bounds bounds_;
  std::shared_ptr<const DenseIndex> exact_;
  /// Words, a power of two of them. Each value sets a few bits of one.
  Buffer bloom_;
};

}  // namespace riffle
