#include "exec/merge_join/ordered_input.h"

#include <algorithm>
#include <array>
#include <utility>

#include "columns/gather.h"

namespace riffle {

OrderedInput::OrderedInput(std::shared_ptr<BatchStream> stream, std::shared_ptr<CutOff> skip,
                           Ordering ordering, bool ends_at_null)
    : stream_(std::move(stream)),
      skip_(std::move(skip)),
      ordering_(std::move(ordering)),
      ends_at_null_(ends_at_null) {}

std::optional<Blocked> OrderedInput::read(Waker& waker) {
  auto taken = stream_->take(waker);
  if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
  auto* batch = std::get_if<Batch>(&taken);
  if (batch == nullptr) {
    has_ended_ = true;
    return std::nullopt;
  }
  if (compare(*batch, 0, reached_, ordering_) < 0) throw_out_of_order();
  reached_ = key_of(*batch, batch->rows - 1, ordering_);
  has_ended_ = ends_at_null_ && reached_[0].is_null();
  append(std::move(*batch));
  return std::nullopt;
}

void OrderedInput::append(Batch batch) {
  // Searches visit every part, so a key that arrives a few rows at a time must not make many.
  constexpr size_t short_part = 256;
  rows_ += batch.rows;
  row_bytes_ = 1 + held_bytes(batch) / batch.rows;
  if (!parts_.empty() && parts_.back().batch.rows + batch.rows <= short_part) {
    Part& last = parts_.back();
    last = {.batch = concatenate(std::array{std::move(last.batch), std::move(batch)}),
            .row_bytes = std::max(last.row_bytes, row_bytes_)};
  } else {
    parts_.push_back({.batch = std::move(batch), .row_bytes = row_bytes_});
  }
}

void OrderedInput::skip_to(const Key& key) {
  if (skip_) skip_->publish({key[0]});
}

size_t OrderedInput::bytes() const {
  size_t bytes = 0;
  for (const Part& part : parts_) bytes += part.batch.rows * part.row_bytes;
  return bytes;
}

Key OrderedInput::key(size_t row) const {
  auto part = parts_.begin();
  for (; row >= part->batch.rows; ++part) row -= part->batch.rows;
  return key_of(part->batch, row, ordering_);
}

size_t OrderedInput::count_before(const Key& key, Ties ties) const {
  size_t count = 0;
  for (const Part& part : parts_) {
    const size_t before = riffle::count_before(part.batch, key, ordering_, ties);
    count += before;
    if (before < part.batch.rows) break;
  }
  return count;
}

std::vector<Batch> OrderedInput::peek(size_t rows) const {
  std::vector<Batch> batches;
  for (auto part = parts_.begin(); rows > 0; ++part) {
    rows -= batches.emplace_back(part->batch.slice(0, std::min(rows, part->batch.rows))).rows;
  }
  return batches;
}

void OrderedInput::drop(size_t rows) {
  rows_ -= rows;
  for (; rows > 0 && rows >= parts_.front().batch.rows; parts_.pop_front()) {
    rows -= parts_.front().batch.rows;
  }
  if (rows == 0) return;
  Batch& first = parts_.front().batch;
  first = first.slice(rows, first.rows - rows);
}

std::vector<Batch> OrderedInput::take(size_t rows) {
  std::vector<Batch> batches = peek(rows);
  drop(rows);
  return batches;
}

}  // namespace riffle
