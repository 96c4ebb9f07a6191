#pragma once

#include <span>

#include "exec/layout.h"

namespace riffle {

/// The expressions that an operator computes from its input and then carries, each once.
class Carried {
 public:
  explicit Carried(std::span<const PlanColumn> input) : input_(input) {}

  /// As an Evaluator takes them.
  const Exprs& exprs() const { return exprs_; }

  /// Adds `expr` if it is new.
  size_t position(const ExprPtr& expr) {
    const ExprPtr resolved = input_.resolve(expr);
    for (size_t i = 0; i < exprs_.size(); ++i) {
      if (equivalent(*exprs_[i], *resolved)) return i;
    }
    exprs_.push_back(resolved);
    return exprs_.size() - 1;
  }

 private:
  Layout input_;
  Exprs exprs_;
};

}  // namespace riffle
