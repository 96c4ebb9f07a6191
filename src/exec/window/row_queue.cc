#include "exec/window/row_queue.h"

#include <utility>
#include <vector>

namespace riffle {

void RowQueue::add(Batch batch) {
  if (batch.rows == 0) return;
  size_ += static_cast<int64_t>(batch.rows);
  batch_sizes_.push_back(batch.rows);
  ahead_.add(std::move(batch));
  if (context_.should_spill(ahead_.held_bytes())) {
    ahead_.spill(context_.lane_bytes(128, size_t{1} << 20));
  }
}

Batch RowQueue::pop() {
  context_.stop.check();
  const size_t wanted = batch_sizes_.front();
  batch_sizes_.pop_front();
  std::vector<Batch> parts;
  for (size_t rows = 0; rows < wanted; rows += parts.back().rows) {
    const Batch next = left_over_.rows > 0 ? std::exchange(left_over_, {}) : ahead_.take().value();
    const size_t used = std::min(next.rows, wanted - rows);
    parts.push_back(next.slice(0, used));
    if (used < next.rows) left_over_ = next.slice(used, next.rows - used);
  }
  return concatenate(parts);
}

const RowQueue::Held& RowQueue::hold(int64_t begin, int64_t end) {
  if (begin == end || end <= seek(begin).end()) return held_;
  std::vector<Batch> parts = {compact(held_.batch.slice(begin - held_.first, held_.end() - begin))};
  for (int64_t reached = held_.end(); reached < end; reached += parts.back().rows) {
    parts.push_back(pop());
  }
  held_ = {.batch = concatenate(parts), .first = begin};
  return held_;
}

Column RowQueue::gather(std::span<const int64_t> positions, const Column& fallback) {
  const size_t count = positions.size();
  const RowList found(count);
  const RowList missing(count);
  size_t found_count = 0;
  size_t missing_count = 0;
  std::vector<Column> parts;
  for (size_t i = 0; i < count;) {
    seek(positions[i]);
    const size_t start = found_count;
    for (const int64_t first = held_.first, end = held_.end(); i < count && positions[i] < end;
         ++i) {
      const bool is_missing = positions[i] == nowhere;
      found[found_count] = static_cast<uint32_t>(positions[i] - first);
      missing[missing_count] = static_cast<uint32_t>(i);
      found_count += is_missing ? 0 : 1;
      missing_count += is_missing ? 1 : 0;
    }
    if (found_count == start) continue;
    const Column part = take(held_.batch.columns[0], {&found[start], found_count - start});
    // A few rows from each of many batches must not keep them all alive.
    parts.push_back(parts.size() < 2 ? part : compact(part));
  }
  if (missing_count == 0) return concatenate(parts);

  parts.push_back(take(fallback, {missing.data(), missing_count}));
  uint32_t next_found = 0;
  auto next_missing = static_cast<uint32_t>(found_count);
  const RowList sources(count);
  for (size_t i = 0; i < count; ++i) {
    sources[i] = positions[i] == nowhere ? next_missing++ : next_found++;
  }
  return take(concatenate(parts), sources);
}

}  // namespace riffle
