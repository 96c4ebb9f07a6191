#pragma once

#include <memory>
#include <span>

#include "exec/window/frames.h"

namespace riffle {

/// The rows at the positions from `begin` up to `end`.
struct Frame {
  int64_t begin = 0;
  int64_t end = 0;

  bool empty() const { return begin >= end; }
  bool operator==(const Frame& other) const = default;
};

/// Computes an aggregate over frames of the rows that it has been given.
class FrameFolder {
 public:
  virtual ~FrameFolder() = default;

  virtual Needs needs() const { return {}; }
  /// `kept` are the rows of `block` that pass the filter, or null if there is none.
  virtual void add(const Block& block, const RowList* kept) = 0;
  /// A result for each frame.
  virtual Column fold(std::span<const Frame> frames) = 0;
};

/// For states of a fixed size, frames that move forward, and no DISTINCT or ORDER BY. It holds two
/// blocks, however long the frames are.
std::unique_ptr<FrameFolder> make_streaming_folder(const AggregateCall& call, Motion motion,
                                                   QueryContext& context);

/// For any aggregate and frames. It holds the arguments of all the rows that the frames of a block
/// cover, or of the whole partition if they are anchored or may go back.
std::unique_ptr<FrameFolder> make_holding_folder(const AggregateCall& call, Motion motion,
                                                 QueryContext& context);

/// The values of `operands` in the rows that are kept.
Batch kept_operands(const Block& block, const Exprs& operands, const RowList* kept);

}  // namespace riffle
