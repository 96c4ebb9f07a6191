#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "columns/merge.h"
#include "exec/pipeline.h"

namespace riffle {

/// The slice of a merge that each lane works on, and emits block by block. It needs no lock.
class MergeSlices {
 public:
  MergeSlices(std::vector<size_t> output, size_t block_rows, size_t lanes)
      : output_(std::move(output)), block_rows_(block_rows), slices_(lanes) {}

  bool has_more(size_t lane) const { return slices_[lane].has_value(); }

  /// Gives the first block.
  Piece start(size_t lane, std::vector<SortedRun> runs, uint64_t sequence) {
    slices_[lane].emplace(Slice{.merge = Merge(std::move(runs)), .sequence = sequence});
    return next(lane);
  }

  Piece next(size_t lane) {
    Slice& slice = slices_[lane].value();
    Piece piece{.batch = slice.merge.next(block_rows_, output_),
                .sequence = slice.sequence,
                .is_last = slice.merge.done()};
    if (piece.is_last) slices_[lane].reset();
    return piece;
  }

 private:
  struct Slice {
    Merge merge;
    uint64_t sequence = 0;
  };

  std::vector<size_t> output_;
  size_t block_rows_;
  std::vector<std::optional<Slice>> slices_;
};

}  // namespace riffle
