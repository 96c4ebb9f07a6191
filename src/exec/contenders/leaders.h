#pragma once

#include <span>
#include <vector>

#include "columns/gather.h"
#include "columns/growing.h"
#include "columns/ordering.h"
#include "expr/window_call.h"

namespace riffle {

/// What it takes to be among the first rows of a group.
struct Contest {
  /// Key i is column i of a batch of keys. There is at least one.
  Ordering ordering;
  std::vector<Type> key_types;
  /// RowNumber, Rank or DenseRank.
  WindowFunction ranking = WindowFunction::RowNumber;
  /// At least 1.
  uint64_t count = 1;
};

/// The best `count` keys that each of some numbered groups has had. Once a group has so many, the
/// last of them is its cut-off.
class Leaders {
 public:
  /// `contest` must outlive this.
  explicit Leaders(const Contest& contest);

  struct Outcome {
    /// Ascending: the rows that no cut-off rules out, not even one that this batch has set.
    RowList contenders;
    /// The groups whose cut-offs have moved, each once.
    RowList tightened;
    /// Whether any key was good enough to be remembered.
    bool has_new_leaders = false;
  };

  /// Row i of `keys` is in the group groups[i].
  Outcome enter(const Batch& keys, Rows groups);

  /// A row of keys for each of `groups`, which all have a cut-off.
  Batch cut_offs(Rows groups) const;

  size_t held_bytes() const;

 private:
  struct [[gnu::packed]] Entry {
    /// Decides most comparisons. See coarse_words.
    uint64_t word;
    /// A row of the stored keys or, counting on from their end, of `entered_`.
    uint32_t key;
  };

  /// Its entries lie together: `sorted` of them in order, and then any that came since.
  struct Group {
    /// The word of the cut-off, or the last of all words.
    uint64_t limit = ~uint64_t{0};
    uint32_t begin = 0;
    uint32_t capacity = 0;
    uint32_t size = 0;
    uint32_t sorted = 0;
    /// The last batch that moved the cut-off.
    uint32_t tightened_in = 0;
  };

  RowList within_limits(const uint64_t* words, Rows groups) const;
  /// Whether the row is a contender for now.
  bool offer(uint32_t row, uint64_t word, uint32_t number);
  void append(Group& group, Entry entry);
  void settle(Group& group);
  void store_entered();
  void drop_unused_keys();

  /// An entry for a row of the batch, which is good until the next call.
  Entry entry_for(uint32_t row, uint64_t word);
  int compare(Entry a, Entry b) const {
    if (a.word != b.word) return a.word < b.word ? -1 : 1;
    return a.key == b.key ? 0 : compare_keys(a, b);
  }
  int compare_keys(Entry a, Entry b) const;
  bool has_cut_off(const Group& group) const { return group.sorted == contest_->count; }
  Entry cut_off(const Group& group) const { return entries_[group.begin + group.sorted - 1]; }

  const Contest* contest_;
  /// How many entries of a group may wait to be sorted in.
  uint64_t slack_;
  GrowingArray<Group> groups_;
  GrowingArray<Entry> entries_;
  size_t live_entries_ = 0;
  std::vector<GrowingColumn> columns_;
  /// A view of `columns_`.
  Batch stored_;
  GrowingArray<Entry> scratch_;

  // Of the batch that is being entered.
  uint32_t batch_number_ = 0;
  const Batch* batch_ = nullptr;
  /// The rows that have become entries.
  RowList entered_;
  RowList tightened_;
};

}  // namespace riffle
