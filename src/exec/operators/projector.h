#pragma once

#include <utility>
#include <vector>

#include "expr/evaluator.h"

namespace riffle {

/// Evaluates a list of expressions for any lane of a pipeline.
class Projector {
 public:
  Projector(Exprs exprs, size_t lanes) : exprs_(std::move(exprs)), lanes_(lanes) {}

  Batch evaluate(size_t lane, const Batch& batch) {
    std::vector<Evaluator>& evaluators = lanes_[lane];
    while (evaluators.size() < exprs_.size()) evaluators.emplace_back(exprs_[evaluators.size()]);
    Batch result{.rows = batch.rows};
    result.columns.reserve(evaluators.size());
    for (Evaluator& evaluator : evaluators) result.columns.push_back(evaluator.evaluate(batch));
    return result;
  }

 private:
  Exprs exprs_;
  std::vector<std::vector<Evaluator>> lanes_;
};

}  // namespace riffle
