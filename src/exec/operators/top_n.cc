#include "exec/operators/top_n.h"

#include <algorithm>
#include <utility>

#include "columns/row_sort.h"

namespace riffle {

TopN::TopN(Exprs carried, Ordering ordering, RowWindow window, std::shared_ptr<CutOff> cut_off,
           std::shared_ptr<Frontier> output, QueryContext& context)
    : Sorter(std::move(carried), std::move(ordering), window, std::move(output), context),
      wanted_(window.end().value()),
      cut_off_(std::move(cut_off)) {}

bool TopN::has_room(size_t /*lane*/, Waker& waker) {
  // The trim will bring a tighter cut-off, which most of these rows would fail.
  const std::scoped_lock lock(mutex_);
  if (!is_trimming_ || kept_rows_ <= wanted_ / 4) return true;
  waiting_for_trim_.add(waker);
  return false;
}

void TopN::accept(size_t lane, Piece piece) {
  if (piece.batch.rows == 0) return;
  Batch rows = contenders(carry(lane, piece.batch));
  if (rows.rows == 0) return;

  std::unique_lock lock(mutex_);
  keep(std::move(rows));
  // Trimming takes twice the memory of what is kept, and row numbers have 32 bits.
  has_overflowed_ |= context().should_spill(kept_bytes_) || kept_rows_ > (size_t{1} << 30) ||
                     kept_bytes_ > context().settings.memory_limit / 8;
  while (!has_overflowed_ && is_worth_trimming()) {
    is_trimming_ = true;
    std::vector<Batch> parts = take_kept();
    lock.unlock();
    const SortedRun best =
        SortedRun::sort(concatenate(std::exchange(parts, {})), ordering(), wanted_).compacted();
    cut_off_->publish(best.key(best.size() - 1));
    lock.lock();
    is_trimming_ = false;
    waiting_for_trim_.wake_all();
    keep(best.rows());
    if (kept_rows_ == wanted_) break;
  }
  if (!has_overflowed_) return;
  std::vector<Batch> parts = take_kept();
  lock.unlock();
  for (Batch& part : parts) add(lane, std::move(part));
}

void TopN::end() {
  for (Batch& part : take_kept()) add(0, std::move(part));
  end_lane(0);
  Sorter::end();
}

/// Copies of the rows that could still be among the best.
Batch TopN::contenders(Batch rows) const {
  if (const std::shared_ptr<const Key> limit = cut_off_->key()) {
    const SortKey& leading = ordering()[0];
    RowList passing = true_rows(
        comes_before(rows.columns[leading.column], limit->front(), leading.direction, true));
    const auto loses = [&](uint32_t row) { return compare(rows, row, *limit, ordering()) > 0; };
    passing.truncate(
        static_cast<size_t>(std::ranges::remove_if(passing, loses).begin() - passing.begin()));
    if (passing.size() < rows.rows) rows = take(rows, passing);
  }
  if (rows.rows / 2 > wanted_) rows = take(rows, leading_rows(rows, ordering(), wanted_));
  return compact(rows);
}

void TopN::keep(Batch rows) {
  kept_rows_ += rows.rows;
  kept_bytes_ += held_bytes(rows);
  kept_.push_back(std::move(rows));
}

std::vector<Batch> TopN::take_kept() {
  kept_rows_ = 0;
  kept_bytes_ = 0;
  return std::exchange(kept_, {});
}

bool TopN::is_worth_trimming() const {
  // A small top-N trims at once, for the tightest cut-off. A large one spreads the cost.
  constexpr size_t cheap_to_trim = 2048;
  const size_t slack = wanted_ <= cheap_to_trim ? 0 : wanted_ / 2;
  return !is_trimming_ && kept_rows_ >= wanted_ && kept_rows_ - wanted_ >= slack;
}

}  // namespace riffle
