#pragma once

// A window's sorted input is cut into segments of whole partitions, and a segment into blocks. All
// the partitions of a segment start in its first block, so only the last of them can be large.
//
//     segment  | a a b c c c d d | d d d d d d d d | d d d |
//     position   0                 8                 16

#include <algorithm>
#include <cstdint>
#include <vector>

#include "columns/column.h"
#include "expr/expr.h"

namespace riffle {

/// What a row is the first of. Peers are the rows of a partition whose order keys tie.
enum class Start : uint8_t { Nothing, Peers, Partition };

struct Block {
  Batch batch;
  /// A Start for each row.
  Buffer starts;
  /// The position of its first row, and how many groups of peers start before that.
  int64_t first = 0;
  int64_t earlier_groups = 0;

  size_t size() const { return batch.rows; }
  int64_t position(size_t row) const { return first + static_cast<int64_t>(row); }
  Start start(size_t row) const { return starts.data<Start>()[row]; }

  /// The values of a column reference or a constant.
  Column column(const ExprPtr& operand) const {
    if (operand->kind == ExprKind::Column) return batch.columns[operand->column];
    return Column::constant(operand->value, size());
  }
};

using Positions = std::vector<int64_t>;

/// For each row of a block, the positions from `begin` up to `end`. None if it ends before it
/// begins.
struct Extents {
  Positions begin;
  Positions end;
};

/// Where the rows of a block stand. An end that is not known yet is the end of the rows so far.
struct Places {
  Extents partition;
  /// Only if some function uses peers.
  Extents peers;
};

/// No position is this far from another, and sums of such distances do not overflow.
constexpr int64_t farthest = int64_t{1} << 60;

/// What a function must know before it can evaluate a row.
struct Needs {
  bool uses_peers = false;
  int64_t rows_ahead = 0;
  bool all_peers = false;
  bool whole_partition = false;

  void add(const Needs& other) {
    uses_peers |= other.uses_peers;
    rows_ahead = std::max(rows_ahead, other.rows_ahead);
    all_peers |= other.all_peers;
    whole_partition |= other.whole_partition;
  }
};

}  // namespace riffle
