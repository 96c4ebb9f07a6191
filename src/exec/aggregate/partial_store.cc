#include "exec/aggregate/partial_store.h"

#include <algorithm>
#include <utility>

namespace riffle {
namespace {

/// The stores are spilled together, since each alone may be too small to be worth it.
template <class Range, class Store>
void spill_all_if_short(Range& range, const Store& store_of, QueryContext& context) {
  size_t bytes = 0;
  for (auto& element : range) bytes += std::invoke(store_of, element).held_bytes();
  if (!context.should_spill(bytes)) return;
  for (auto& element : range) {
    context.stop.check();
    std::invoke(store_of, element).spill(1 + context.lane_bytes(64, size_t{1} << 20));
  }
}

int scatter_bits(const QueryContext& context) {
  // Enough partitions to keep every lane busy, and each one's table small.
  const size_t wanted = std::clamp<size_t>(4 * context.lanes(), 64, 256);
  // With little memory, so many would spill in crumbs. The final phase can split them later.
  const size_t affordable =
      context.settings.force_spill ? 0 : context.lane_bytes(1, size_t{1} << 30) >> 19;
  const size_t count = std::clamp<size_t>(affordable, 8, wanted);
  return static_cast<int>(std::bit_width(count)) - 1;
}

}  // namespace

Scatter::Scatter(QueryContext& context, int used_bits, int bits)
    : context_(&context),
      used_bits_(used_bits),
      bits_(bits),
      stores_(size_t{1} << bits, BatchStore(context.spill)) {}

void Scatter::add(const Batch& partial_rows) {
  context_->stop.check();
  const std::vector<RowList> parts = partition_rows(partial_rows.columns.back().cells<uint64_t>(),
                                                    partial_rows.rows, used_bits_, bits_);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].empty()) stores_[i].add(compact(take(partial_rows, parts[i])));
  }
  spill_all_if_short(stores_, std::identity(), *context_);
}

void Scatter::add(Groups& groups) {
  // Each partition passes over the rows, so they should fit the processor's cache.
  constexpr size_t step = size_t{1} << 16;
  for (size_t first = 0; first < groups.size(); first += step) {
    add(groups.partial_rows(first, std::min(step, groups.size() - first)));
  }
}

void Scatter::add(Scatter other) {
  for (size_t i = 0; i < stores_.size(); ++i) stores_[i].add(std::move(other.stores_[i]));
}

bool Scatter::is_empty() const {
  return std::ranges::all_of(stores_, [](const BatchStore& store) { return store.rows() == 0; });
}

std::vector<GroupPartition> Scatter::finish() && {
  std::vector<GroupPartition> partitions;
  for (BatchStore& store : stores_) {
    if (store.rows() > 0) partitions.push_back({std::move(store), used_bits_ + bits_});
  }
  stores_.clear();
  return partitions;
}

PartialStore::PartialStore(Grouping grouping, QueryContext& context)
    : grouping_(std::move(grouping)),
      context_(context),
      bits_(scatter_bits(context)),
      scattered_(make_scatter()),
      unscattered_(context.spill) {}

Scatter PartialStore::make_scatter() const { return {context_, 0, bits_}; }

void PartialStore::put(Scatter scattered, Groups& rest) {
  constexpr size_t few_groups = 8192;
  const bool is_small = scattered.is_empty() && rest.size() <= few_groups &&
                        rest.held_bytes() <= context_.lane_bytes(16, size_t{4} << 20);
  Batch rows;
  if (!is_small) {
    scattered.add(rest);
  } else if (rest.size() > 0) {
    rows = compact(rest.partial_rows(0, rest.size()));
  }
  mutex_.run([&] {
    scattered_.add(std::move(scattered));
    unscattered_.add(std::move(rows));
  });
}

void PartialStore::put(GroupPartition partition) {
  mutex_.run([&] {
    partitions_.push_back(std::move(partition));
    spill_all_if_short(partitions_, &GroupPartition::rows, context_);
  });
}

void PartialStore::seal() {
  if (!scattered_.is_empty()) {
    while (const std::optional<Batch> rows = unscattered_.take()) scattered_.add(*rows);
    partitions_ = std::move(scattered_).finish();
  } else if (unscattered_.rows() > 0) {
    partitions_.push_back({.rows = std::move(unscattered_)});
  }
}

std::optional<GroupPartition> PartialStore::take() {
  return mutex_.run([&]() -> std::optional<GroupPartition> {
    if (!std::exchange(is_sealed_, true)) seal();
    if (partitions_.empty()) return std::nullopt;
    GroupPartition partition = std::move(partitions_.back());
    partitions_.pop_back();
    // The operators that follow may need the room.
    spill_all_if_short(partitions_, &GroupPartition::rows, context_);
    return partition;
  });
}

}  // namespace riffle
