#include "exec/merge_join/slice_join.h"

#include <array>
#include <optional>
#include <utility>

#include "exec/merge_join/match_ranges.h"

namespace riffle {
namespace {

/// Joins a slice that has its right rows with it.
class ShortKeysJoin : public SliceJoin {
 public:
  ShortKeysJoin(const Slice& slice, const MergeSpec& spec, Prober& prober,
                const QueryContext& context)
      : spec_(spec), prober_(prober), table_(spec.join, slice.right, slice.batch_rows) {
    if (slice.left.empty()) return;
    Batch left = concatenate(slice.left);
    const MatchRanges ranges = spec.nearest
                                   ? nearest_rows(left, table_.rows(), spec)
                                   : match_ranges(left, table_.rows(), spec, spec.equal_keys());
    Candidates found = candidates_in(ranges, left, spec);
    if (context.settings.max_rows_in_join && spec.needs_whole_keys()) {
      for (size_t i = 0; i < found.ends.size(); ++i) {
        MergeSpec::check_key_rows(found.ends[i] - found.begins[i], context);
      }
    }
    places_ = ranges.begins;
    prober_.start(table_, std::move(left), std::move(found));
  }

  Batch next() override {
    Batch joined = prober_.has_more() ? prober_.next() : Batch();
    return spec_.join.has_leftovers() ? with_leftovers(std::move(joined)) : joined;
  }

  bool has_more() const override { return prober_.has_more(); }

 private:
  /// Puts among `joined` the right rows that are now known to have no match, at their keys' places.
  Batch with_leftovers(Batch joined) {
    const Rows left = joined.rows > 0 ? prober_.joined_rows() : Rows();
    size_t end = table_.rows().rows;
    if (has_more()) end = left.empty() ? settled_ : places_[left.back()];
    const RowList alone = table_.leftover_rows(std::exchange(settled_, end), end);
    if (alone.empty()) return joined;
    if (left.empty()) return table_.leftovers(alone);

    const RowList order(left.size() + alone.size());
    for (size_t pair = 0, pad = 0; pair + pad < order.size();) {
      const bool is_pad =
          pad < alone.size() && (pair == left.size() || alone[pad] < places_[left[pair]]);
      order[pair + pad] = static_cast<uint32_t>(is_pad ? left.size() + pad : pair);
      ++(is_pad ? pad : pair);
    }
    return take(concatenate(std::array{std::move(joined), table_.leftovers(alone)}), order);
  }

  const MergeSpec& spec_;
  Prober& prober_;
  JoinTable table_;
  /// For each left row, how many right rows have earlier keys.
  RowList places_;
  /// The right rows before this one have been emitted, if they had no match.
  size_t settled_ = 0;
};

/// Joins left rows with each block of a long key in turn.
class LongKeyJoin : public SliceJoin {
 public:
  LongKeyJoin(const Slice& slice, const MergeSpec& spec, Prober& prober)
      : spec_(spec),
        prober_(prober),
        key_(slice.long_key),
        left_(concatenate(slice.left)),
        batch_rows_(slice.batch_rows) {
    // To keep the left order, a row must meet every block before the next row meets any.
    const bool keeps_order = !spec.is_mirrored && !spec.join.has_leftovers();
    const bool emits_pairs = !spec.join.tests_left();
    stride_ = keeps_order && emits_pairs && key_->blocks() > 1 ? 1 : left_.rows;
  }

  Batch next() override {
    if (!prober_.has_more()) start_block();
    return prober_.next();
  }

  bool has_more() const override { return prober_.has_more() || row_ < left_.rows; }

 private:
  void start_block() {
    table_ = key_->table(block_, batch_rows_);
    Batch left = left_.slice(row_, stride_);
    Candidates all = candidates_in(match_ranges(left, table_->rows(), spec_, 0), left, spec_);
    Buffer verdicts = block_ > 0 ? prober_.verdicts() : Buffer();
    const bool is_last = ++block_ == key_->blocks();
    prober_.start(*table_, std::move(left), std::move(all),
                  is_last ? Prober::Block::Last : Prober::Block::Earlier, std::move(verdicts));
    if (is_last) {
      block_ = 0;
      row_ += stride_;
    }
  }

  const MergeSpec& spec_;
  Prober& prober_;
  std::shared_ptr<LongKey> key_;
  Batch left_;
  size_t batch_rows_;
  /// How many left rows go through the blocks together.
  size_t stride_ = 0;
  /// Where the next start_block() goes on.
  size_t row_ = 0;
  size_t block_ = 0;
  std::unique_ptr<JoinTable> table_;
};

/// Emits the rows of a long key that no left row has matched.
class LongKeyLeftovers : public SliceJoin {
 public:
  explicit LongKeyLeftovers(const Slice& slice)
      : key_(slice.long_key), batch_rows_(slice.batch_rows) {}

  Batch next() override {
    const std::unique_ptr<JoinTable> table = key_->table(block_++, batch_rows_);
    return table->leftovers(table->leftover_rows(0, table->rows().rows));
  }

  bool has_more() const override { return block_ < key_->blocks(); }

 private:
  std::shared_ptr<LongKey> key_;
  size_t batch_rows_;
  size_t block_ = 0;
};

}  // namespace

std::unique_ptr<SliceJoin> make_slice_join(const Slice& slice, const MergeSpec& spec,
                                           Prober& prober, const QueryContext& context) {
  if (!slice.long_key) return std::make_unique<ShortKeysJoin>(slice, spec, prober, context);
  if (slice.left.empty()) return std::make_unique<LongKeyLeftovers>(slice);
  return std::make_unique<LongKeyJoin>(slice, spec, prober);
}

}  // namespace riffle
