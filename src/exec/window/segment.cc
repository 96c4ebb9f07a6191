#include "exec/window/segment.h"

#include <algorithm>
#include <utility>

#include "columns/neighbours.h"
#include "exec/operators/run_cutter.h"

namespace riffle {
namespace {

/// The run that each row is in, where runs begin at rows that are at least the start of `level`.
/// The first may have begun at `begin`, before the block, and the last goes on to `end`.
Extents runs_of(const Block& block, Start level, int64_t begin, int64_t end) {
  const size_t size = block.size();
  const int64_t first = block.first;
  const Start* starts = block.starts.data<Start>();
  Extents runs{.begin = Positions(size), .end = Positions(size)};
  for (size_t row = 0; row < size; ++row) {
    begin = starts[row] >= level ? first + static_cast<int64_t>(row) : begin;
    runs.begin[row] = begin;
  }
  for (size_t row = size; row-- > 0;) {
    runs.end[row] = end;
    end = starts[row] >= level ? first + static_cast<int64_t>(row) : end;
  }
  return runs;
}

}  // namespace

Segment::Segment(const WindowSpec& spec, QueryContext& context) : spec_(spec), rows_(context) {
  for (const auto& [key, direction] : spec.order) {
    if (key->kind == ExprKind::Column) order_.push_back({key->column, direction});
  }
  for (const WindowCall& call : spec.calls) {
    if (call.function == WindowFunction::Aggregate) {
      calculations_.push_back(make_framed_aggregate(call, spec.order, context));
    } else if (call.function >= WindowFunction::Lag) {
      calculations_.push_back(make_lookup(call, spec.order, context));
    } else {
      calculations_.push_back(make_ranking(call));
    }
    needs_.add(calculations_.back()->needs());
  }
}

Buffer Segment::find_starts(const Batch& batch) {
  Buffer buffer = Buffer::filled(batch.rows, static_cast<uint8_t>(Start::Nothing));
  auto* starts = buffer.data<Start>();
  Neighbours neighbours(batch.rows);
  RowList partitions;
  if (rows_.size() == 0) {
    for (const SortKey& key : spec_.partition) neighbours.add(batch.columns[key.column], {});
    neighbours.forgive();
    partitions = neighbours.starts();
  }
  if (needs_.uses_peers || spec_.checks_order) {
    for (const SortKey& key : order_) neighbours.add(batch.columns[key.column], key.direction);
    const int first = compare(batch, 0, last_order_key_, order_);
    if (first < 0 || !neighbours.is_ordered()) throw_out_of_order();
    last_order_key_ = key_of(batch, batch.rows - 1, order_);
    if (needs_.uses_peers) {
      for (const uint32_t row : neighbours.starts()) starts[row] = Start::Peers;
      if (first == 0) starts[0] = Start::Nothing;
    }
  }
  for (const uint32_t row : partitions) starts[row] = Start::Partition;
  return buffer;
}

void Segment::add(Batch batch) {
  Block block{.starts = find_starts(batch), .first = rows_.size(), .earlier_groups = groups_};
  block.batch = std::move(batch);
  for (const auto& calculation : calculations_) calculation->add(block);

  if (needs_.uses_peers) {
    const std::span<const Start> starts = block.starts.span<Start>();
    const auto is_start = [](Start start) { return start != Start::Nothing; };
    groups_ += std::ranges::count_if(starts, is_start);
    if (groups_ > block.earlier_groups) {
      const int64_t end = block.position(std::ranges::find_if(starts, is_start) - starts.begin());
      for (auto last = waiting_.rbegin(); last != waiting_.rend() && !last->peers_end; ++last) {
        last->peers_end = end;
      }
    }
  }
  waiting_.push_back({.first = block.first,
                      .end = block.position(block.size()),
                      .earlier_groups = block.earlier_groups});
  block.batch.columns.push_back(Column::flat(TypeId::UInt8, block.size(), block.starts));
  rows_.add(std::move(block.batch));
}

bool Segment::is_ready() const {
  if (waiting_.empty()) return false;
  const Waiting& next = waiting_.front();
  return is_closed_ || (!needs_.whole_partition && (!needs_.all_peers || next.peers_end) &&
                        next.end + needs_.rows_ahead <= rows_.size());
}

Batch Segment::evaluate() {
  const Waiting next = waiting_.front();
  waiting_.pop_front();
  Block block{.batch = rows_.seek(next.first).batch,
              .first = next.first,
              .earlier_groups = next.earlier_groups};
  block.starts = block.batch.columns.back().flattened().cell_buffer();
  block.batch.columns.pop_back();

  Places places{.partition = runs_of(block, Start::Partition, partition_begin_, rows_.size())};
  partition_begin_ = places.partition.begin.back();
  if (needs_.uses_peers) {
    places.peers =
        runs_of(block, Start::Peers, peers_begin_, next.peers_end.value_or(rows_.size()));
    peers_begin_ = places.peers.begin.back();
  }
  Batch all = block.batch;
  for (const auto& calculation : calculations_) {
    all.columns.push_back(calculation->evaluate(block, places));
  }
  return all.select(spec_.output);
}

}  // namespace riffle
