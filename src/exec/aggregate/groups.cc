#include "exec/aggregate/groups.h"

#include <numeric>
#include <utility>

#include "base/error.h"

namespace riffle {
namespace {

RowList series(size_t first, size_t count) {
  RowList rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<uint32_t>(first));
  return rows;
}

}  // namespace

void Grouping::check_count(uint64_t groups) const {
  if (!limit || groups <= *limit) return;
  throw resource_error(
      "an aggregation has more than {} groups, which is num_groups_limit; raise the setting, or "
      "group by fewer keys",
      *limit);
}

Groups::Groups(const Grouping& grouping) : grouping_(&grouping), keys_(grouping.key_types) {
  for (const auto& function : grouping.functions) states_.push_back(function->make_states());
}

const FunctionStates& Groups::states() {
  for (const auto& states : states_) states->grow(size());
  return states_;
}

size_t Groups::held_bytes() const {
  size_t bytes = keys_.held_bytes();
  for (const auto& states : states_) bytes += states->held_bytes();
  return bytes;
}

void Groups::merge(const Batch& partial_rows) {
  auto next = partial_rows.columns.begin();
  const auto next_columns = [&](size_t count) {
    const auto first = std::exchange(next, next + static_cast<ptrdiff_t>(count));
    return Batch{.columns = {first, next}, .rows = partial_rows.rows};
  };
  RowList groups;
  if (has_keys()) {
    groups = RowList(partial_rows.rows);
    keys_.find_or_add(next_columns(grouping_->key_types.size()),
                      partial_rows.columns.back().cells<uint64_t>(), groups.data());
  }
  const FunctionStates& all = states();
  for (size_t i = 0; i < all.size(); ++i) {
    all[i]->merge(next_columns(grouping_->functions[i]->partial_types.size()), groups.data());
  }
}

Batch Groups::partial_rows(size_t first, size_t count) {
  Batch rows = keys_.keys().slice(first, count);
  const RowList groups = series(first, count);
  for (const auto& function : states()) {
    Batch partials = function->partials(groups);
    std::ranges::move(partials.columns, std::back_inserter(rows.columns));
  }
  rows.columns.push_back(
      has_keys() ? keys_.hashes().slice(first, count)
                 : Column::flat(TypeId::UInt64, 1, Buffer::filled(sizeof(uint64_t), 0)));
  return rows;
}

Batch Groups::results(size_t first, size_t count) {
  Batch rows = keys_.keys().slice(first, count);
  const RowList groups = series(first, count);
  for (const auto& function : states()) rows.columns.push_back(function->results(groups));
  return rows;
}

}  // namespace riffle
