#pragma once

#include <unordered_map>

#include "plan/plan.h"

namespace riffle {

/// Restates expressions over the output of a node in terms of one of its inputs, such that dropping
/// the input's rows by their value drops just the node's rows that have that value.
class Descent {
 public:
  Descent(const PlanNode& node, size_t input);

  /// Null if there is no such form, or if it would evaluate something volatile a second time.
  ExprPtr below(const ExprPtr& expr) const;

 private:
  /// What each usable column is computed from. Null stands for the column itself.
  std::unordered_map<ColumnId, ExprPtr> sources_;
  bool is_closed_ = false;
};

/// `expr`, which is over the output of a join, with each key of the other side replaced by its
/// partner on `side`, provided that they agree in every row that the join emits.
ExprPtr with_keys_of(const Join& join, size_t side, const ExprPtr& expr);

}  // namespace riffle
