#pragma once

#include <memory>

#include "columns/column.h"
#include "expr/expr.h"

namespace riffle {

/// Evaluates one expression, batch after batch, on one thread. The expression's column ids are
/// positions in the batch, and only those columns are touched.
///
/// A part that reads a single coded column is evaluated once for each dictionary entry, where that
/// is less work, and remembered for as long as batches bring the same dictionary. A part that a
/// CASE, COALESCE, AND or OR guards raises no error for the rows that it is guarded against.
class Evaluator {
 public:
  explicit Evaluator(ExprPtr expr);
  Evaluator(Evaluator&& other) noexcept;
  Evaluator& operator=(Evaluator&& other) noexcept;
  ~Evaluator();

  /// The result has `batch.rows` rows, in any encoding.
  Column evaluate(const Batch& batch);

 private:
  class Node;
  std::unique_ptr<Node> root_;
};

}  // namespace riffle
