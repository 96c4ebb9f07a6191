#include "exec/operators/sort.h"

#include <limits>
#include <utility>

#include "exec/operators/spilled_run.h"

namespace riffle {

Sorter::Sorter(Exprs carried, Ordering ordering, RowWindow window, std::shared_ptr<Frontier> output,
               QueryContext& context)
    : carried_(std::move(carried), context.lanes()),
      ordering_(std::move(ordering)),
      window_(window),
      output_(std::move(output)),
      context_(context),
      lanes_(context.lanes()) {}

void Sorter::accept(size_t lane, Piece piece) {
  if (piece.batch.rows == 0) return;
  const Batch rows = carry(lane, piece.batch);
  // Sorting copies the rows, so an earlier copy pays only when a few of them hold whole pages.
  constexpr size_t large_cell = 128;
  add(lane, held_bytes(rows) > rows.rows * rows.columns.size() * large_cell ? compact(rows) : rows);
}

void Sorter::add(size_t lane, Batch rows) {
  Lane& own = lanes_[lane];
  // A constant column takes next to no memory until it is sorted.
  own.unsorted_bytes += std::max(held_bytes(rows), rows.rows * sizeof(uint64_t));
  own.unsorted.push_back(std::move(rows));
  // A run is gathered at random, so it should fit the processor's cache.
  if (own.unsorted_bytes >= context_.lane_bytes(24, size_t{8} << 20)) sort_run(own);
  if (context_.should_spill(own.runs.bytes() + own.unsorted_bytes)) {
    sort_run(own);
    if (own.runs.rows() > 0)
      output_->add({.units = {spill(std::exchange(own.runs, {}), context_)}});
    own.pages = {};
  }
}

void Sorter::sort_run(Lane& lane) {
  if (lane.unsorted.empty()) return;
  Batch rows = concatenate(lane.unsorted);
  lane.unsorted.clear();
  lane.unsorted_bytes = 0;
  const size_t keep = window_.end().value_or(rows.rows);
  lane.runs.add(SortedRun::sort(std::move(rows), ordering_, keep, &lane.pages).compacted());
}

void Sorter::end_lane(size_t lane) {
  Lane& own = lanes_[lane];
  sort_run(own);
  const size_t all = std::numeric_limits<size_t>::max();
  output_->add({.runs = own.runs.take_best(all, all)});
  own.pages = {};
}

void Sorter::end() { output_->start(window_); }

}  // namespace riffle
