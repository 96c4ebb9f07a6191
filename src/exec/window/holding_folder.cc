#include <algorithm>
#include <optional>
#include <utility>

#include "columns/row_sort.h"
#include "exec/window/frame_folder.h"
#include "exec/window/partial_tree.h"

namespace riffle {
namespace {

/// The rows that states are given at a time.
constexpr size_t round_rows = size_t{1} << 16;

/// Its rows have the arguments, then the keys of the ORDER BY, and for DISTINCT the position of
/// their partition.
class HoldingFolder : public FrameFolder {
 public:
  HoldingFolder(const AggregateCall& call, Motion motion, QueryContext& context)
      : call_(call), motion_(motion), context_(context), operands_(call.args), rows_(context) {
    for (const OrderKey& key : call.order) {
      ordering_.push_back({.column = operands_.size(), .direction = key.direction});
      operands_.push_back(key.expr);
    }
  }

  Needs needs() const override { return {.whole_partition = holds_all()}; }

  void add(const Block& block, const RowList* kept) override {
    Batch rows = kept_operands(block, operands_, kept);
    if (call_.is_distinct) rows.columns.push_back(partitions_of(block, kept));
    rows_.add(std::move(rows));
  }

  Column fold(std::span<const Frame> frames) override {
    if (holds_all()) {
      rows_.hold(0, rows_.size());
    } else if (const Frame all{.begin = frames[0].begin, .end = frames.back().end}; !all.empty()) {
      rows_.hold(all.begin, all.end);
    }
    const RowQueue::Held& held = rows_.held();
    if (const Frame now{.begin = held.first, .end = held.end()}; now != prepared_) {
      prepare(held.batch);
      prepared_ = now;
    }

    std::vector<Share> shares(frames.size());
    bool overlaps = false;
    for (uint32_t group = 0; group < frames.size(); ++group) {
      shares[group].group = group;
      if (frames[group].empty()) continue;
      shares[group].begin = static_cast<uint32_t>(frames[group].begin - held.first);
      shares[group].end = static_cast<uint32_t>(frames[group].end - held.first);
      overlaps |= group > 0 && frames[group].begin < frames[group - 1].end;
    }
    const bool has_partials = !call_.function->keeps_rows && ordering_.empty() &&
                              (!call_.is_distinct || motion_.is_anchored);
    return has_partials && (overlaps || tree_) ? fold_by_tree(std::move(shares))
                                               : fold_row_by_row(shares);
  }

 private:
  bool holds_all() const { return motion_.is_anchored || !motion_.is_forward; }

  Column partitions_of(const Block& block, const RowList* kept) {
    const Buffer cells = Buffer::of<uint32_t>(block.size());
    for (size_t row = 0; row < block.size(); ++row) {
      if (block.start(row) == Start::Partition) partition_ = static_cast<uint32_t>(row);
      cells.data<uint32_t>()[row] = partition_;
    }
    const Column all = Column::flat(TypeId::UInt32, block.size(), cells);
    return kept != nullptr ? take(all, *kept) : all;
  }

  void prepare(const Batch& rows) {
    args_ = rows;
    args_.columns.resize(call_.args.size());
    tree_.reset();
    if (!ordering_.empty()) {
      const RowList sorted = sorted_rows(rows, ordering_, rows.rows);
      ranks_ = RowList(rows.rows);
      for (uint32_t rank = 0; rank < rows.rows; ++rank) ranks_[sorted[rank]] = rank;
    }
    if (call_.is_distinct) {
      Ordering by_value = {{.column = operands_.size()}};
      for (size_t i = 0; i < call_.args.size(); ++i) by_value.push_back({.column = i});
      const RowList sorted = sorted_rows(rows, by_value, rows.rows);
      first_from_ = RowList(rows.rows);
      for (size_t i = 0; i < rows.rows; ++i) {
        const bool repeats = i > 0 && compare(rows, sorted[i - 1], rows, sorted[i], by_value) == 0;
        first_from_[sorted[i]] = repeats ? sorted[i - 1] + 1 : 0;
      }
    }
  }

  Column fold_by_tree(std::vector<Share> shares) {
    if (!tree_) tree_.emplace(*call_.function, call_.is_distinct ? first_occurrences() : args_);
    const size_t groups = shares.size();
    if (call_.is_distinct) {
      for (Share& share : shares) {
        share.begin = firsts_before_[share.begin];
        share.end = firsts_before_[share.end];
      }
    }
    std::erase_if(shares, [](const Share& share) { return share.begin == share.end; });
    const auto states = fresh_states(*call_.function, groups);
    tree_->add_to(*states, shares);
    return states->results(RowList::identity(groups));
  }

  /// An anchored frame has a value exactly if it has the first row of the partition with it.
  Batch first_occurrences() {
    RowList firsts(args_.rows);
    firsts_before_ = RowList(args_.rows + 1);
    uint32_t count = 0;
    for (uint32_t row = 0; row < args_.rows; ++row) {
      firsts_before_[row] = count;
      if (first_from_[row] == 0) firsts[count++] = row;
    }
    firsts_before_[args_.rows] = count;
    firsts.truncate(count);
    return take(args_, firsts);
  }

  Column fold_row_by_row(std::span<const Share> shares) {
    std::vector<Column> results;
    while (!shares.empty()) {
      size_t groups = 0;
      size_t rows = 0;
      for (; groups < shares.size() && rows < round_rows; ++groups) {
        rows += shares[groups].end - shares[groups].begin;
      }
      results.push_back(fold_round(shares.first(groups), rows));
      shares = shares.subspan(groups);
    }
    return concatenate(results);
  }

  /// `shares` have `total` rows.
  Column fold_round(std::span<const Share> shares, size_t total) {
    const RowList rows(total);
    const RowList groups(total);
    size_t count = 0;
    for (uint32_t group = 0; group < shares.size(); ++group) {
      const Share& share = shares[group];
      const size_t start = count;
      for (uint32_t row = share.begin; row < share.end; ++row) {
        if (call_.is_distinct && first_from_[row] > share.begin) continue;
        rows[count] = row;
        groups[count++] = group;
      }
      if (ordering_.empty()) continue;
      std::sort(&rows[start], &rows[count],
                [&](uint32_t a, uint32_t b) { return ranks_[a] < ranks_[b]; });
    }
    const auto states = fresh_states(*call_.function, shares.size());
    for (size_t done = 0; done < count; done += round_rows) {
      context_.stop.check();
      states->update(take(args_, {&rows[done], std::min(round_rows, count - done)}), &groups[done]);
    }
    return states->results(RowList::identity(shares.size()));
  }

  const AggregateCall& call_;
  Motion motion_;
  QueryContext& context_;
  Exprs operands_;
  Ordering ordering_;
  RowQueue rows_;
  uint32_t partition_ = 0;

  // All below are about the rows of prepared_.
  Frame prepared_;
  Batch args_;
  RowList ranks_;
  /// A row is the first with its value in the frames that begin here or later.
  RowList first_from_;
  RowList firsts_before_;
  std::optional<PartialTree> tree_;
};

}  // namespace

std::unique_ptr<FrameFolder> make_holding_folder(const AggregateCall& call, Motion motion,
                                                 QueryContext& context) {
  return std::make_unique<HoldingFolder>(call, motion, context);
}

}  // namespace riffle
