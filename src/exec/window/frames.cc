#include "exec/window/frames.h"

#include <algorithm>

#include "base/error.h"
#include "exec/window/coordinates.h"
#include "expr/numbers.h"
#include "expr/text_form.h"

namespace riffle {
namespace {

using Edge = WindowFrame::Edge;
using Unit = WindowFrame::Unit;

int sign_of(Edge edge) { return edge == Edge::Preceding ? -1 : 1; }

void check_offsets(const Column& offsets) {
  const size_t rows = offsets.encoding() == Encoding::Constant ? 1 : offsets.size();
  visit_cell(offsets.type(), [&]<class T>() {
    for (size_t row = 0; row < rows; ++row) {
      if (offsets.is_null(row)) throw user_error("the offset of a frame cannot be NULL");
      const T& offset = offsets.base().cells<T>()[offsets.base_row(row)];
      bool is_valid = compare_cells(offset, T{}) >= 0;
      if constexpr (std::is_floating_point_v<T>) is_valid = offset >= 0;
      if (!is_valid) {
        throw user_error("the offset of a frame must be 0 or more, not {}",
                         to_text(offsets.value(row)));
      }
    }
  });
}

int64_t distance_at(const Column& offsets, size_t row) {
  return std::min(offsets.base().cells<int64_t>()[offsets.base_row(row)], farthest);
}

Batch batch_of(const Type& type, size_t rows, const Buffer& cells) {
  return {.columns = {Column::flat(type, rows, cells)}, .rows = rows};
}

}  // namespace

Frames::Frames(const WindowFrame& frame, std::span<const OrderKey> order, QueryContext& context)
    : unit_(frame.unit),
      order_(order),
      start_{.as = frame.start, .keys = RowQueue(context)},
      end_{.as = frame.end, .is_end = true, .keys = RowQueue(context)} {
  if (unit_ == Unit::Range && (is_searched(start_) || is_searched(end_))) {
    zone_ = TimeZone::named(context.settings.time_zone);
  }
}

bool Frames::is_searched(const Bound& bound) const {
  return unit_ != Unit::Rows && bound.as.offset != nullptr;
}

bool Frames::is_forward(const Bound& bound) const {
  const ExprPtr& offset = bound.as.offset;
  if (!offset) return true;
  return offset->kind == ExprKind::Constant &&
         (unit_ != Unit::Range || !can_reorder(order_[0].expr->type, offset->value, zone_));
}

Motion Frames::motion() const {
  return {.is_forward = is_forward(start_) && is_forward(end_),
          .is_anchored = start_.as.edge == Edge::Unbounded};
}

Needs Frames::needs() const {
  Needs needs{.whole_partition = !motion().is_forward || end_.as.edge == Edge::Unbounded};
  if (unit_ != Unit::Rows) {
    needs.all_peers = end_.as.edge != Edge::Unbounded;
    needs.uses_peers = needs.all_peers || start_.as.edge != Edge::Unbounded;
  }
  for (const Bound* bound : {&start_, &end_}) {
    if (bound->as.edge != Edge::Following || needs.whole_partition) continue;
    const Value& offset = bound->as.offset->value;
    if (unit_ != Unit::Rows) {
      needs.whole_partition = true;
    } else if (!offset.is_null()) {
      needs.add({.rows_ahead = std::min(offset.cell<int64_t>(), farthest)});
    }
  }
  return needs;
}

void Frames::add(const Block& block) {
  for (Bound* bound : {&start_, &end_}) {
    if (!is_searched(*bound)) continue;
    const Buffer keys = coordinates(block, block.column(bound->as.offset), 0);
    bound->keys.add(batch_of(huge_integer(), block.size(), keys));
  }
}

Extents Frames::of(const Block& block, const Places& places) {
  return {.begin = find(start_, block, places), .end = find(end_, block, places)};
}

Buffer Frames::coordinates(const Block& block, const Column& offsets, int sign) {
  if (unit_ == Unit::Range) {
    return coordinates_of(block.column(order_[0].expr), order_[0].direction, offsets, sign, zone_);
  }
  Buffer groups = Buffer::of<Int128>(block.size());
  int64_t group = block.earlier_groups;
  for (size_t row = 0; row < block.size(); ++row) {
    group += block.start(row) == Start::Nothing ? 0 : 1;
    groups.data<Int128>()[row] = group + (Int128{sign} * distance_at(offsets, row));
  }
  return groups;
}

Positions Frames::find(Bound& bound, const Block& block, const Places& places) {
  const Extents& partition = places.partition;
  const Edge edge = bound.as.edge;
  if (edge == Edge::Unbounded) return bound.is_end ? partition.end : partition.begin;
  if (edge == Edge::CurrentRow && unit_ != Unit::Rows) {
    return bound.is_end ? places.peers.end : places.peers.begin;
  }
  const Column offsets = edge == Edge::CurrentRow ? Column::constant(Value::bigint(0), block.size())
                                                  : block.column(bound.as.offset);
  check_offsets(offsets);
  const int sign = sign_of(edge);
  if (unit_ != Unit::Rows) {
    return search(bound, coordinates(block, offsets, sign).data<Int128>(), partition);
  }
  Positions found(block.size());
  const int64_t first = block.first + (bound.is_end ? 1 : 0);
  for (size_t row = 0; row < found.size(); ++row) {
    found[row] = std::clamp(first + static_cast<int64_t>(row) + (sign * distance_at(offsets, row)),
                            partition.begin[row], partition.end[row]);
  }
  return found;
}

Positions Frames::search(Bound& bound, const Int128* targets, const Extents& partition) {
  Positions found(partition.begin.size());
  const int past = bound.is_end ? 1 : 0;
  if (!is_forward(bound)) {
    const auto* keys = bound.keys.hold(0, bound.keys.size()).batch.columns[0].cells<Int128>();
    for (size_t row = 0; row < found.size(); ++row) {
      found[row] = std::lower_bound(keys + partition.begin[row], keys + partition.end[row],
                                    targets[row] + past) -
                   keys;
    }
    return found;
  }
  int64_t position = bound.last;
  for (size_t row = 0; row < found.size(); ++row) {
    const Int128 target = targets[row] + past;
    for (position = std::max(position, partition.begin[row]); position < partition.end[row];
         ++position) {
      const RowQueue::Held& held = bound.keys.seek(position);
      if (held.batch.columns[0].cells<Int128>()[position - held.first] >= target) break;
    }
    found[row] = position;
  }
  bound.last = position;
  return found;
}

void KeptRows::add(const Block& block, Rows kept) {
  // The first block also has the count for position 0.
  const size_t lead = block.first == 0 ? 1 : 0;
  const size_t size = lead + block.size();
  const Buffer cells = Buffer::filled(size * sizeof(int64_t), 0);
  for (const uint32_t row : kept) cells.data<int64_t>()[lead + row] = 1;
  for (int64_t& cell : cells.span<int64_t>()) cell = count_ += cell;
  const Batch counts = batch_of(TypeId::Int64, size, cells);
  if (block.first == 0 || !motion_.is_anchored) for_begins_.add(counts);
  for_ends_.add(counts);
}

void KeptRows::renumber(Extents& frames) {
  renumber(frames.begin, for_begins_);
  renumber(frames.end, for_ends_);
}

void KeptRows::renumber(Positions& positions, RowQueue& counts) const {
  if (!motion_.is_forward) counts.hold(0, counts.size());
  for (int64_t& position : positions) {
    const RowQueue::Held& held = counts.seek(position);
    position = held.batch.columns[0].cells<int64_t>()[position - held.first];
  }
}

}  // namespace riffle
