#include "exec/aggregate/feed.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace riffle {

void add_places(Batch& batch, uint64_t first) {
  Buffer places = Buffer::of<uint64_t>(batch.rows);
  std::iota(places.data<uint64_t>(), places.data<uint64_t>() + batch.rows, first);
  batch.columns.push_back(Column::flat(TypeId::Int64, batch.rows, std::move(places)));
}

FeedReader::FeedReader(const Feed& feed) : feed_(feed), keys_(feed.keys, feed.filter) {
  for (const Feed::Update& update : feed.updates) args_.emplace_back(update.args, update.filter);
}

Batch FeedReader::passing(const Batch& batch) {
  const std::optional<RowList> rows = keys_.passing(batch);
  return rows ? take(batch, *rows) : batch;
}

void FeedReader::update(const Batch& batch, Rows groups, const FunctionStates& states) {
  for (size_t i = 0; i < args_.size(); ++i) {
    AggregateStates& function = *states[feed_.updates[i].function];
    std::optional<RowList> rows = args_[i].passing(batch);
    if (!rows) {
      function.update(args_[i].evaluate(batch), groups.empty() ? nullptr : groups.data());
    } else if (!rows->empty()) {
      const Batch args = args_[i].evaluate(batch, *rows);
      if (!groups.empty()) {
        for (uint32_t& row : *rows) row = groups[row];
      }
      function.update(args, groups.empty() ? nullptr : rows->data());
    }
  }
}

FeedReader::FilteredExprs::FilteredExprs(const Exprs& exprs, const ExprPtr& filter) {
  if (filter) filter_.emplace(filter);
  for (const ExprPtr& expr : exprs) {
    evaluators_.emplace_back(expr);
    std::ranges::copy(columns_of(*expr), std::back_inserter(read_));
  }
}

std::optional<RowList> FeedReader::FilteredExprs::passing(const Batch& batch) {
  if (!filter_) return std::nullopt;
  RowList rows = true_rows(filter_->evaluate(batch));
  return rows.size() < batch.rows ? std::optional(std::move(rows)) : std::nullopt;
}

Batch FeedReader::FilteredExprs::evaluate(const Batch& batch) {
  Batch result{.rows = batch.rows};
  result.columns.reserve(evaluators_.size());
  for (Evaluator& evaluator : evaluators_) result.columns.push_back(evaluator.evaluate(batch));
  return result;
}

Batch FeedReader::FilteredExprs::evaluate(const Batch& batch, Rows rows) {
  Batch kept{.columns = std::vector<Column>(batch.columns.size()), .rows = rows.size()};
  for (const ColumnId column : read_) {
    if (kept.columns[column].size() == 0) kept.columns[column] = take(batch.columns[column], rows);
  }
  return evaluate(kept);
}

}  // namespace riffle
