#include "exec/contenders/leaders.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "columns/kernels.h"
#include "exec/contenders/coarse_keys.h"

namespace riffle {
namespace {

/// Up to this many leaders are kept in order. With more, moving them for each new one is too slow.
constexpr uint64_t most_always_sorted = 64;

/// How many rows ahead a loop asks for memory.
constexpr size_t lead = 8;

RowList with_room_for(size_t rows) {
  RowList list(rows);
  list.truncate(0);
  return list;
}

void push(RowList& list, uint32_t row) {
  list.truncate(list.size() + 1);
  list[list.size() - 1] = row;
}

}  // namespace

Leaders::Leaders(const Contest& contest)
    : contest_(&contest),
      slack_(contest.count <= most_always_sorted ? 0 : contest.count / 4),
      columns_(contest.key_types.begin(), contest.key_types.end()) {}

Leaders::Outcome Leaders::enter(const Batch& keys, Rows groups) {
  if (const size_t needed = largest(groups.data(), groups.size()) + 1; needed > groups_.size()) {
    const size_t added = needed - groups_.size();
    std::uninitialized_fill_n(groups_.extend(added), added, Group());
  }
  const Buffer word_buffer = coarse_words(keys.columns[0], contest_->ordering[0].direction);
  const uint64_t* words = word_buffer.data<uint64_t>();
  RowList rows = within_limits(words, groups);
  if (rows.empty()) return {};

  ++batch_number_;
  batch_ = &keys;
  entered_ = with_room_for(rows.size() + 1);
  tightened_ = with_room_for(rows.size());
  // If rows get better and better, each would displace another. From the other end few do.
  const Entry first = entry_for(rows[0], words[rows[0]]);
  push(entered_, rows[0]);
  const uint32_t last_row = rows[rows.size() - 1];
  const bool is_reversed = compare(entry_for(last_row, words[last_row]), first) < 0;
  entered_.truncate(0);
  if (is_reversed) std::ranges::reverse(rows);

  size_t kept = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i + 2 * lead < rows.size()) {
      __builtin_prefetch(&groups_[groups[rows[i + 2 * lead]]]);
      __builtin_prefetch(entries_.data() + groups_[groups[rows[i + lead]]].begin);
    }
    const uint32_t row = rows[i];
    if (words[row] <= groups_[groups[row]].limit && offer(row, words[row], groups[row])) {
      rows[kept++] = row;
    }
  }
  const auto was_overtaken = [&](uint32_t row) {
    const Group& group = groups_[groups[row]];
    if (words[row] != group.limit) return words[row] > group.limit;
    return has_cut_off(group) && compare(entry_for(row, words[row]), cut_off(group)) > 0;
  };
  rows.truncate(std::remove_if(rows.begin(), rows.begin() + kept, was_overtaken) - rows.begin());
  if (is_reversed) std::ranges::reverse(rows);

  store_entered();
  return {.contenders = std::move(rows),
          .tightened = std::move(tightened_),
          .has_new_leaders = !entered_.empty()};
}

RowList Leaders::within_limits(const uint64_t* words, Rows groups) const {
  RowList rows(groups.size());
  uint32_t* out = rows.data();
  const Group* known = groups_.data();
  size_t count = 0;
  for (uint32_t row = 0; row < groups.size(); ++row) {
    out[count] = row;
    count += words[row] <= known[groups[row]].limit ? 1 : 0;
  }
  rows.truncate(count);
  return rows;
}

bool Leaders::offer(uint32_t row, uint64_t word, uint32_t number) {
  Group& group = groups_[number];
  const Entry entry = entry_for(row, word);
  if (has_cut_off(group)) {
    const int order = compare(entry, cut_off(group));
    if (order >= 0) return order == 0 && contest_->ranking != WindowFunction::RowNumber;
  }
  if (contest_->ranking == WindowFunction::DenseRank) {
    const Entry* sorted = entries_.data() + group.begin;
    const auto precedes = [&](Entry a, Entry b) { return compare(a, b) < 0; };
    if (std::binary_search(sorted, sorted + group.sorted, entry, precedes)) return true;
  }
  push(entered_, row);
  append(group, entry);
  if (group.size - group.sorted <= slack_ && group.size != contest_->count) return true;
  settle(group);
  if (!has_cut_off(group)) return true;
  group.limit = cut_off(group).word;
  if (std::exchange(group.tightened_in, batch_number_) != batch_number_) push(tightened_, number);
  return true;
}

void Leaders::append(Group& group, Entry entry) {
  if (group.size == group.capacity) {
    // Most groups of a large count may be small, so their room grows with them.
    constexpr uint64_t least_capacity = 4;
    const uint64_t doubled = std::max(least_capacity, uint64_t{group.capacity} * 2);
    group.capacity = static_cast<uint32_t>(std::min(doubled, contest_->count + slack_ + 1));
    Entry* moved = entries_.extend(group.capacity);
    std::copy_n(entries_.data() + group.begin, group.size, moved);
    group.begin = static_cast<uint32_t>(moved - entries_.data());
  }
  entries_[group.begin + group.size++] = entry;
  ++live_entries_;
}

/// Sorts in the entries that wait, and keeps the best.
void Leaders::settle(Group& group) {
  const auto precedes = [&](Entry a, Entry b) { return compare(a, b) < 0; };
  Entry* begin = entries_.data() + group.begin;
  Entry* middle = begin + group.sorted;
  Entry* end = begin + group.size;
  if (end - middle == 1) {
    const Entry entry = *middle;
    for (; middle != begin && precedes(entry, middle[-1]); --middle) *middle = middle[-1];
    *middle = entry;
  } else {
    std::sort(middle, end, precedes);
    if (contest_->ranking == WindowFunction::DenseRank) {
      end = std::unique(middle, end, [&](Entry a, Entry b) { return compare(a, b) == 0; });
    }
    scratch_.clear();
    Entry* merged = scratch_.extend(end - begin);
    std::copy(merged, std::merge(begin, middle, middle, end, merged, precedes), begin);
  }
  group.sorted = static_cast<uint32_t>(std::min<uint64_t>(end - begin, contest_->count));
  live_entries_ -= std::exchange(group.size, group.sorted) - group.sorted;
}

void Leaders::store_entered() {
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].append(batch_->columns[i], entered_);
  constexpr size_t tolerated_rows = 4096;
  if (columns_[0].size() > 2 * live_entries_ + tolerated_rows) drop_unused_keys();
  stored_ = {.rows = columns_[0].size()};
  for (const GrowingColumn& column : columns_) stored_.columns.push_back(column.view());
}

void Leaders::drop_unused_keys() {
  RowList used = with_room_for(live_entries_);
  for (const Group& group : std::span(groups_.data(), groups_.size())) {
    for (Entry& entry : std::span(entries_.data() + group.begin, group.size)) {
      push(used, entry.key);
      entry.key = static_cast<uint32_t>(used.size() - 1);
    }
  }
  for (GrowingColumn& column : columns_) {
    const Column old = column.view();
    column = GrowingColumn(old.type());
    column.append(old, used);
  }
}

Leaders::Entry Leaders::entry_for(uint32_t row, uint64_t word) {
  *entered_.end() = row;
  return {.word = word, .key = static_cast<uint32_t>(stored_.rows + entered_.size())};
}

int Leaders::compare_keys(Entry a, Entry b) const {
  std::span<const SortKey> keys = contest_->ordering;
  if (is_exact_word(a.word, contest_->key_types[0])) keys = keys.subspan(1);
  if (keys.empty()) return 0;
  const auto batch_of = [&](Entry entry) { return entry.key < stored_.rows ? &stored_ : batch_; };
  const auto row_of = [&](Entry entry) -> size_t {
    return entry.key < stored_.rows ? entry.key : entered_[entry.key - stored_.rows];
  };
  return riffle::compare(*batch_of(a), row_of(a), *batch_of(b), row_of(b), keys);
}

Batch Leaders::cut_offs(Rows groups) const {
  const RowList rows(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) rows[i] = cut_off(groups_[groups[i]]).key;
  return take(stored_, rows);
}

size_t Leaders::held_bytes() const {
  size_t bytes = groups_.held_bytes() + entries_.held_bytes() + scratch_.held_bytes();
  for (const GrowingColumn& column : columns_) bytes += column.held_bytes();
  return bytes;
}

}  // namespace riffle
