#include "columns/row_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "columns/kernels.h"
#include "columns/key_encoder.h"
#include "columns/loser_tree.h"
#include "columns/neighbours.h"
#include "columns/word_packing.h"
#include "columns/word_sort.h"

namespace riffle {
namespace {

/// Comparing this many rows directly is cheaper than encoding them.
constexpr size_t few_rows = 8;

/// Stands in for a coded column: the rank of each row's entry in the sorted dictionary.
Column dictionary_ranks(const Column& column) {
  const Column& entries = column.base();
  const RowList sorted =
      sorted_rows({.columns = {entries}, .rows = entries.size()}, {SortKey{}}, entries.size());
  const Buffer ranks = Buffer::of<uint32_t>(entries.size());
  const auto differ = [&](uint32_t a, uint32_t b) {
    // Most strings differ in size, which spares a look at their scattered bytes.
    if (entries.type().is_string() && entries.validity() == nullptr) {
      return entries.cells<StringRef>()[a] != entries.cells<StringRef>()[b];
    }
    return compare(entries, a, entries, b, {}) != 0;
  };
  uint32_t rank = 0;
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (i > 0 && differ(sorted[i - 1], sorted[i])) ++rank;
    ranks.data<uint32_t>()[sorted[i]] = rank;
  }
  return take(Column::flat(TypeId::UInt32, entries.size(), ranks, entries.validity_buffer()),
              {column.codes(), column.size()});
}

/// A batch with flat key columns that order as those of `batch` do, of which `keep` rows matter.
Batch flat_keys(const Batch& batch, const Ordering& ordering, size_t keep) {
  Batch keys{.columns = std::vector<Column>(batch.columns.size()), .rows = batch.rows};
  for (const SortKey& key : ordering) {
    const Column& column = batch.columns[key.column];
    const bool ranks_pay = column.encoding() == Encoding::Dictionary &&
                           column.base().size() <= std::clamp(keep, batch.rows / 16, batch.rows);
    keys.columns[key.column] = ranks_pay ? dictionary_ranks(column) : column.flattened();
  }
  return keys;
}

/// Sorts by one word of the keys at a time, each word carrying its row's place in its low bits,
/// and then sorts each group that tied by the next word.
class RowSorter {
 public:
  RowSorter(const Batch& batch, const Ordering& ordering, size_t keep)
      : keys_(flat_keys(batch, ordering, keep)),
        ordering_(ordering),
        keep_(std::min(keep, batch.rows)),
        rows_(batch.rows),
        words_(Buffer::of<uint64_t>(batch.rows)),
        scratch_(Buffer::of<uint64_t>(batch.rows)),
        encoder_(keys_, ordering, scratch_.data<uint64_t>()) {}

  /// With `ends`, the batch is made of sorted ranges that end there.
  RowList sort(std::span<const uint32_t> ends = {}) {
    const Group all{.begin = 0, .end = rows_.size()};
    if (keep_ > 0) sort_by_word(all, nullptr, ends);
    while (!unsorted_.empty()) {
      const Group group = unsorted_.back();
      unsorted_.pop_back();
      sort_by_word(group, rows_.data() + group.begin, {});
    }
    rows_.truncate(keep_);
    return rows_;
  }

 private:
  /// A range of rows_ that is equal up to `from`.
  struct Group {
    size_t begin = 0;
    size_t end = 0;
    KeyPosition from;
  };

  /// Adds each stretch of `sorted` whose words are equal but for their places.
  void add_ties(const Group& sorted, const uint64_t* words, int place_bits) {
    if (sorted.from.key == ordering_.size()) return;
    const size_t count = sorted.end - sorted.begin;
    for (size_t end = 0;;) {
      const size_t begin = find_tie(words, end, count, place_bits);
      if (begin == count || sorted.begin + begin >= keep_) return;
      for (end = begin + 2; end < count && (words[end] ^ words[begin]) >> place_bits == 0;) ++end;
      add_group({.begin = sorted.begin + begin, .end = sorted.begin + end, .from = sorted.from});
    }
  }

  void add_group(const Group& group) {
    if (group.end - group.begin > few_rows && encoder_.can_encode(group.from)) {
      unsorted_.push_back(group);
      return;
    }
    const auto keys = std::span(ordering_).subspan(group.from.key);
    std::sort(rows_.begin() + group.begin, rows_.begin() + group.end, [&](uint32_t a, uint32_t b) {
      const int order = compare(keys_, a, keys_, b, keys);
      return order != 0 ? order < 0 : a < b;
    });
  }

  /// `unsorted` are the group's rows, or null if it is the whole batch as it came.
  void sort_by_word(const Group& group, const uint32_t* unsorted, std::span<const uint32_t> ends) {
    size_t count = group.end - group.begin;
    uint32_t* rows = rows_.data() + group.begin;
    auto* words = words_.data<uint64_t>();
    const int place_bits = std::bit_width(count - 1);
    const uint64_t place_mask = (uint64_t{1} << place_bits) - 1;
    const KeyPosition rest = encoder_.encode(unsorted, count, group.from, 63 - place_bits, words);
    if (!ends.empty() && merge_words(words, ends, rows)) {
      if (rest.key == ordering_.size()) return;
      gather_cells(words, sizeof *words, rows, count, scratch_.data());
      return add_ties({.begin = 0, .end = count, .from = rest}, scratch_.data<uint64_t>(), 0);
    }

    pack_places(words, count, place_bits);
    if (const size_t wanted = keep_ - group.begin; wanted < count / 4) {
      hwy::VQSelect(words, count, wanted - 1, hwy::SortAscending());
      const auto ties = [last = words[wanted - 1] | place_mask](uint64_t w) { return w <= last; };
      count = static_cast<size_t>(std::partition(words + wanted, words + count, ties) - words);
    }
    sort_words(words, scratch_.data<uint64_t>(), count);
    if (unsorted == nullptr) {
      unpack_places(words, count, place_bits, rows);
    } else {
      auto* sorted = scratch_.data<uint32_t>();
      for (size_t i = 0; i < count; ++i) sorted[i] = unsorted[words[i] & place_mask];
      std::copy_n(sorted, count, rows);
    }
    add_ties({.begin = group.begin, .end = group.begin + count, .from = rest}, words, place_bits);
  }

  Batch keys_;
  const Ordering& ordering_;
  size_t keep_;
  RowList rows_;
  Buffer words_;
  Buffer scratch_;
  KeyEncoder encoder_;
  std::vector<Group> unsorted_;
};

}  // namespace

RowList sorted_rows(const Batch& batch, const Ordering& ordering, size_t keep) {
  return RowSorter(batch, ordering, keep).sort();
}

RowList merged_rows(const Batch& batch, const Ordering& ordering, std::span<const uint32_t> ends) {
  return RowSorter(batch, ordering, batch.rows).sort(ends);
}

RowList leading_rows(const Batch& batch, const Ordering& ordering, size_t keep) {
  if (keep == 0 || keep >= batch.rows) return RowList::identity(std::min(keep, batch.rows));
  const Batch keys = flat_keys(batch, ordering, keep);
  const Buffer words = Buffer::of<uint64_t>(batch.rows);
  const Buffer scratch = Buffer::of<uint64_t>(batch.rows);
  KeyEncoder(keys, ordering, scratch.data<uint64_t>())
      .encode(nullptr, batch.rows, {}, 63, words.data<uint64_t>());
  std::ranges::copy(words.span<uint64_t>(), scratch.data<uint64_t>());
  hwy::VQSelect(scratch.data<uint64_t>(), batch.rows, keep - 1, hwy::SortAscending());
  const uint64_t last = scratch.data<uint64_t>()[keep - 1];
  compare_to_constant(words.data<uint64_t>(), batch.rows, Comparison::LessEqual, last,
                      scratch.data());
  return true_rows(Column::flat(TypeId::Boolean, batch.rows, scratch));
}

bool is_ordered(const Batch& batch, const Ordering& ordering) {
  // A few rows are enough to find that most batches are not.
  for (size_t row = 1; row < std::min(batch.rows, few_rows); ++row) {
    if (compare(batch, row - 1, batch, row, ordering) > 0) return false;
  }
  return batch.rows <= few_rows || Neighbours(batch, ordering).is_ordered();
}

}  // namespace riffle
