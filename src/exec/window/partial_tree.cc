#include "exec/window/partial_tree.h"

#include <algorithm>
#include <array>
#include <utility>

#include "columns/gather.h"

namespace riffle {
namespace {

constexpr std::array<uint32_t, 1> only_group = {0};

/// The nodes in all of `shares`, if adding them one by one is cheaper than going up a level.
std::optional<size_t> few_nodes(std::span<const Share> shares) {
  constexpr size_t short_share = 3;
  constexpr size_t one_pass = 1 << 15;
  size_t nodes = 0;
  for (const Share& share : shares) nodes += share.end - share.begin;
  const size_t reach = std::max(shares.back().end, shares[0].begin) - shares[0].begin;
  if (nodes > std::max(short_share * shares.size(), std::min(reach, one_pass))) return std::nullopt;
  return nodes;
}

}  // namespace

std::unique_ptr<AggregateStates> fresh_states(const BoundAggregate& function, size_t count) {
  std::unique_ptr<AggregateStates> states = function.make_states();
  states->grow(count);
  return states;
}

PartialTree::PartialTree(const BoundAggregate& function, Batch args) : function_(&function) {
  levels_.push_back(std::move(args));
}

void PartialTree::add_to(AggregateStates& states, std::span<const Share> shares, size_t level) {
  if (shares.empty()) return;
  const std::optional<size_t> few = few_nodes(shares);
  const RowList nodes(few.value_or(shares.size()));
  const RowList groups(nodes.size());
  size_t count = 0;
  const auto note = [&](uint32_t node, uint32_t group, bool counts) {
    nodes[count] = node;
    groups[count] = group;
    count += counts ? 1 : 0;
  };
  const auto noted = [&] { return Rows(nodes.data(), std::exchange(count, 0)); };
  if (few) {
    for (const Share& share : shares) {
      for (uint32_t node = share.begin; node < share.end; ++node) note(node, share.group, true);
    }
    feed(states, level, noted(), groups.data());
    return;
  }

  for (const Share& share : shares) note(share.begin, share.group, share.begin % 2 == 1);
  feed(states, level, noted(), groups.data());

  // The first of these is no share, but something for the next to differ from.
  std::vector<Share> above(shares.size() + 1);
  uint32_t distinct = 0;
  for (const Share& share : shares) {
    const Share pairs{.begin = (share.begin + 1) / 2, .end = share.end / 2, .group = distinct};
    if (pairs.begin >= pairs.end) continue;
    const bool is_new = pairs.begin != above[distinct].begin || pairs.end != above[distinct].end;
    above[distinct + 1] = pairs;
    distinct += is_new ? 1 : 0;
    note(distinct - 1, share.group, true);
  }
  if (distinct > 0) {
    const auto inner = fresh_states(*function_, distinct);
    add_to(*inner, std::span(above).subspan(1, distinct), level + 1);
    states.merge(inner->partials(noted()), groups.data());
  }

  for (const Share& share : shares) note(share.end - 1, share.group, share.end % 2 == 1);
  feed(states, level, noted(), groups.data());
}

void PartialTree::feed(AggregateStates& states, size_t level, Rows nodes, const uint32_t* groups) {
  const auto add = [](AggregateStates& to, size_t from, const Batch& rows, const uint32_t* owners) {
    if (from == 0) {
      to.update(rows, owners);
    } else {
      to.merge(rows, owners);
    }
  };
  if (nodes.empty()) return;
  while (levels_.size() <= level) {
    const size_t pairs = levels_.back().rows / 2;
    const RowList parents = RowList::identity(2 * pairs);
    for (uint32_t& parent : parents) parent /= 2;
    const auto sums = fresh_states(*function_, pairs);
    add(*sums, levels_.size() - 1, levels_.back().slice(0, 2 * pairs), parents.data());
    levels_.push_back(sums->partials(RowList::identity(pairs)));
  }
  add(states, level, take(levels_[level], nodes), groups);
}

void BatchTotals::add(const Batch& args) {
  auto state = fresh_states(function_, 1);
  state->update(args, nullptr);
  for (size_t level = 0;; ++level) {
    if (level == levels_.size()) levels_.emplace_back();
    std::vector<Batch>& nodes = levels_[level];
    nodes.push_back(compact(state->partials(only_group)));
    if (nodes.size() % 2 == 1) return;
    state = fresh_states(function_, 1);
    for (const Batch& node : std::span(nodes).last(2)) state->merge(node, nullptr);
  }
}

Batch BatchTotals::total(size_t begin, size_t end) const {
  const auto state = fresh_states(function_, 1);
  add_to(*state, begin, end, 0);
  return state->partials(only_group);
}

void BatchTotals::add_to(AggregateStates& state, size_t begin, size_t end, size_t level) const {
  if (begin >= end) return;
  if (begin % 2 == 1) state.merge(levels_[level][begin], nullptr);
  add_to(state, (begin + 1) / 2, end / 2, level + 1);
  if (end % 2 == 1) state.merge(levels_[level][end - 1], nullptr);
}

}  // namespace riffle
