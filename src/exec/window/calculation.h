#pragma once

#include <memory>

#include "exec/query_context.h"
#include "exec/window/block.h"
#include "expr/window_call.h"

namespace riffle {

/// One window call over one segment. Each block is first added and later evaluated, both in order.
class Calculation {
 public:
  virtual ~Calculation() = default;

  virtual Needs needs() const = 0;
  virtual void add(const Block& /*block*/) {}
  /// Called once the blocks that have been added meet its needs.
  virtual Column evaluate(const Block& block, const Places& places) = 0;
};

// All the expressions of a call, and of `order`, are operands of Block::column. These must outlive
// the calculation.

/// From row_number to ntile.
std::unique_ptr<Calculation> make_ranking(const WindowCall& call);
/// From lag to nth_value.
std::unique_ptr<Calculation> make_lookup(const WindowCall& call, std::span<const OrderKey> order,
                                         QueryContext& context);
std::unique_ptr<Calculation> make_framed_aggregate(const WindowCall& call,
                                                   std::span<const OrderKey> order,
                                                   QueryContext& context);

}  // namespace riffle
