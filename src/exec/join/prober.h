#pragma once

#include <optional>

#include "exec/join/join_table.h"
#include "expr/evaluator.h"

namespace riffle {

/// Joins batches of left rows with a table, for one lane.
class Prober {
 public:
  /// A right side that does not fit in memory is joined a block at a time. What becomes of a left
  /// row without a match is decided with the last.
  enum class Block : uint8_t { Earlier, Last };

  Prober(const JoinSpec& spec, StopSignal& stop);

  /// `left` has rows. `verdicts` are those of the block before, if there was one.
  void start(JoinTable& table, Batch left, Block block = Block::Last, Buffer verdicts = {});
  /// The same with the `found` candidates, for a table without indexes.
  void start(JoinTable& table, Batch left, Candidates found, Block block = Block::Last,
             Buffer verdicts = {});
  bool has_more() const { return table_ != nullptr; }
  /// The next batch of output, perhaps empty, in the order of the left rows. It looks at no more
  /// than a batch of pairs, so that the join can be stopped at any time.
  Batch next();
  /// For a full join: the left row of each row of that batch.
  Rows joined_rows() const { return joined_rows_; }

  /// What the blocks so far have found, as a byte for each left row. Empty if that has no use.
  const Buffer& verdicts() const { return verdicts_; }

 private:
  enum Verdict : uint8_t { Unmatched, Unknown, Matched };

  /// The searches that follow the one for matches, in their order.
  enum class Search : uint8_t { NullOperands, Unknowns, None };

  /// `left` never falls.
  struct Pairs {
    RowList left;
    RowList right;
    bool left_may_repeat = true;
  };

  /// A search, and the evaluator of its condition.
  struct Matcher {
    explicit Matcher(const JoinSpec::Search& chosen);

    const JoinSpec::Search& search;
    std::optional<Evaluator> condition;
  };

  void walk(Candidates candidates);
  bool is_walked() const { return cursor_ == candidates_.left.size(); }
  bool has_work() const { return !is_walked() || next_search_ != Search::None; }
  /// The next batch of candidates, with at most `quota` for each left row.
  Pairs next_pairs(size_t quota);
  Pairs next_pairs_with_unmatched();
  Pairs matching(Pairs pairs, Matcher& matcher);

  Batch join();
  Pairs padded(const Pairs& pairs);
  Batch test_left();
  void begin_next_search();
  /// Begins to raise each left row to `verdict` if it has a match, unless `excluded` marks it.
  void begin_search(Candidates found, Verdict verdict, const Buffer& excluded = {});
  void continue_search();
  Matcher& sought_matcher() { return sought_ == Matched ? matches_ : unknowns_.value(); }
  void raise(Rows rows);
  void keep_open_candidates(const Buffer& excluded);

  Batch assemble(std::span<const JoinSpec::Place> places, const Pairs& pairs) const;
  Column marks() const;

  const JoinSpec& spec_;
  StopSignal& stop_;
  Matcher matches_;
  std::optional<Matcher> unknowns_;

  JoinTable* table_ = nullptr;
  Batch left_;
  Block block_ = Block::Last;
  Buffer verdicts_;
  bool has_earlier_verdicts_ = false;
  Candidates candidates_;
  size_t cursor_ = 0;
  Search next_search_ = Search::None;
  /// The verdict of the present search, and how many candidates it now tries for each left row.
  Verdict sought_ = Matched;
  size_t quota_ = 1;
  /// The left rows before this one have been padded, if they needed it.
  uint32_t padded_until_ = 0;
  RowList joined_rows_;
};

}  // namespace riffle
