#pragma once

#include "exec/window/block.h"
#include "exec/window/row_queue.h"
#include "expr/time_zone.h"
#include "expr/window_call.h"

namespace riffle {

/// How frames move from one row to the next.
struct Motion {
  /// Neither bound ever goes back.
  bool is_forward = true;
  /// Each starts where its partition does, and so in the first block.
  bool is_anchored = false;
};

/// Finds the frames of a segment's rows.
class Frames {
 public:
  Frames(const WindowFrame& frame, std::span<const OrderKey> order, QueryContext& context);

  Needs needs() const;
  Motion motion() const;
  void add(const Block& block);
  Extents of(const Block& block, const Places& places);

 private:
  struct Bound {
    const WindowFrame::Bound& as;
    bool is_end = false;
    /// For a bound that is searched for: the coordinates of all rows, and where it was last found.
    RowQueue keys;
    int64_t last = 0;
  };

  bool is_searched(const Bound& bound) const;
  bool is_forward(const Bound& bound) const;
  Buffer coordinates(const Block& block, const Column& offsets, int sign);
  Positions find(Bound& bound, const Block& block, const Places& places);
  Positions search(Bound& bound, const Int128* targets, const Extents& partition);

  WindowFrame::Unit unit_;
  std::span<const OrderKey> order_;
  TimeZone zone_;
  Bound start_;
  Bound end_;
};

/// Numbers the rows that pass a filter, so that a function can work as if there were no others.
class KeptRows {
 public:
  KeptRows(Motion motion, QueryContext& context)
      : motion_(motion), for_begins_(context), for_ends_(context) {}

  /// `kept` are the rows of `block` that pass.
  void add(const Block& block, Rows kept);
  /// Turns positions among all rows into positions among the kept ones.
  void renumber(Extents& frames);

 private:
  void renumber(Positions& positions, RowQueue& counts) const;

  Motion motion_;
  int64_t count_ = 0;
  /// For each position, how many rows before it are kept.
  RowQueue for_begins_;
  RowQueue for_ends_;
};

}  // namespace riffle
