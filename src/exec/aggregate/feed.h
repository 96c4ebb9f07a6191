#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/aggregate/partial_store.h"
#include "expr/evaluator.h"

namespace riffle {

/// Some rows that reach an aggregation, and which of its functions are to see them. An expression
/// may read one column past the batch's last: the row's place in the stream, as a BIGINT.
struct Feed {
  struct Update {
    size_t function = 0;
    Exprs args;
    /// The rows that this rejects still make groups. May be null.
    ExprPtr filter;
  };

  std::shared_ptr<PartialStore> store;
  /// The rows that this rejects do not. May be null.
  ExprPtr filter;
  Exprs keys;
  std::vector<Update> updates;
  bool reads_places = false;
  /// Whether the rows were aggregated once before, so that few keys come twice.
  bool has_few_repeats = false;
};

/// Adds the column of places, which count up from `first`.
void add_places(Batch& batch, uint64_t first);

/// Evaluates the expressions of a feed, for one lane.
class FeedReader {
 public:
  /// `feed` must outlive the reader.
  explicit FeedReader(const Feed& feed);

  /// The rows that the feed's filter passes. The other calls take only those.
  Batch passing(const Batch& batch);
  Batch keys(const Batch& batch) { return keys_.evaluate(batch); }
  /// Adds each row to the states of its group, or of the only group if `groups` is empty.
  void update(const Batch& batch, Rows groups, const FunctionStates& states);

 private:
  /// Evaluates expressions for the rows that pass a filter, and for no others.
  class FilteredExprs {
   public:
    FilteredExprs(const Exprs& exprs, const ExprPtr& filter);

    /// Nothing if all do.
    std::optional<RowList> passing(const Batch& batch);
    Batch evaluate(const Batch& batch);
    Batch evaluate(const Batch& batch, Rows rows);

   private:
    std::optional<Evaluator> filter_;
    std::vector<Evaluator> evaluators_;
    std::vector<ColumnId> read_;
  };

  const Feed& feed_;
  FilteredExprs keys_;
  std::vector<FilteredExprs> args_;
};

}  // namespace riffle
