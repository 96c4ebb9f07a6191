#include "exec/operators/run_cutter.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "columns/neighbours.h"

namespace riffle {

void throw_out_of_order() {
  throw internal_error("an operator's input is not in the order that its plan relies on");
}

RunCutter::RunCutter(std::shared_ptr<BatchStream> input, Ordering ordering)
    : input_(std::move(input)), ordering_(std::move(ordering)) {}

std::variant<std::vector<Batch>, Blocked, Exhausted> RunCutter::take_whole_runs(Waker& waker) {
  const auto taken = read(waker);
  if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
  const auto* batch = std::get_if<Batch>(&taken);
  if (batch == nullptr) {
    if (open_.empty()) return Exhausted{};
    return close_run();
  }

  std::vector<Batch> whole;
  if (compare(*batch, batch->rows - 1, open_key_, ordering_) != 0) whole = close_run();
  open_key_ = key_of(*batch, batch->rows - 1, ordering_);
  const size_t cut = count_before(*batch, open_key_, ordering_, Ties::Excluded);
  if (cut > 0) whole.push_back(batch->slice(0, cut));
  const size_t rows = batch->rows - cut;
  open_.push_back(batch->slice(cut, rows));
  open_rows_ += rows;
  // A constant column takes next to no memory until it is copied.
  open_bytes_ +=
      rows * std::max(held_bytes(*batch) / batch->rows, batch->columns.size() * sizeof(uint64_t));
  return whole;
}

std::variant<Batch, Blocked, Exhausted> RunCutter::take_of_open_run(Waker& waker) {
  if (!open_.empty()) {
    Batch first = std::move(open_.front());
    open_.pop_front();
    open_rows_ = 0;
    open_bytes_ = 0;
    return first;
  }
  auto taken = read(waker);
  const auto* batch = std::get_if<Batch>(&taken);
  if (batch == nullptr) return taken;
  const size_t cut = count_before(*batch, open_key_, ordering_, Ties::Included);
  if (cut < batch->rows) unread_ = batch->slice(cut, batch->rows - cut);
  if (cut == 0) return Exhausted{};
  return batch->slice(0, cut);
}

std::variant<Batch, Blocked, Exhausted> RunCutter::read(Waker& waker) {
  if (unread_) return *std::exchange(unread_, std::nullopt);
  auto taken = input_->take(waker);
  const auto* batch = std::get_if<Batch>(&taken);
  if (batch != nullptr && compare(*batch, 0, open_key_, ordering_) < 0) throw_out_of_order();
  return taken;
}

std::vector<Batch> RunCutter::close_run() {
  std::vector<Batch> run(std::move_iterator(open_.begin()), std::move_iterator(open_.end()));
  open_.clear();
  open_rows_ = 0;
  open_bytes_ = 0;
  return run;
}

}  // namespace riffle
