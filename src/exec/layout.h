#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "plan/plan.h"

namespace riffle {

/// Where each of a plan's columns is in a batch.
class Layout {
 public:
  Layout() = default;
  explicit Layout(std::span<const PlanColumn> columns);

  /// Adds a column at the end.
  void add(ColumnId id) { positions_.emplace(id, size_++); }

  size_t size() const { return size_; }
  size_t position(ColumnId id) const;
  std::vector<size_t> positions(std::span<const PlanColumn> columns) const;

  /// `expr` with positions for its column ids, as an Evaluator takes it.
  ExprPtr resolve(const ExprPtr& expr) const;

 private:
  std::unordered_map<ColumnId, size_t> positions_;
  size_t size_ = 0;
};

}  // namespace riffle
