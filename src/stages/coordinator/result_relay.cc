#include "stages/coordinator/result_relay.h"

#include <utility>

namespace riffle {

class ResultRelay::Reader final : public BatchStream {
 public:
  explicit Reader(ResultRelay& relay) : relay_(relay) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() override { relay_.abandon(); }

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) override { return relay_.take(waker); }

 private:
  ResultRelay& relay_;
};

std::shared_ptr<BatchStream> ResultRelay::reader() { return std::make_shared<Reader>(*this); }

void ResultRelay::open(Delivery delivery) {
  const std::scoped_lock lock(mutex_);
  if (!delivery_) delivery_ = delivery;
  if (!std::exchange(is_open_, true)) waiting_.wake_all();
}

void ResultRelay::connect(std::shared_ptr<BatchStream> source) {
  const std::scoped_lock lock(mutex_);
  if (is_empty_ || is_abandoned_) return;
  is_empty_ = !source;
  source_ = std::move(source);
  rows_to_skip_ = passed_rows_;
  waiting_.wake_all();
}

uint64_t ResultRelay::disconnect() {
  const std::scoped_lock lock(mutex_);
  source_.reset();
  loss_.reset();
  return passed_rows_;
}

bool ResultRelay::take_back() {
  const std::scoped_lock lock(mutex_);
  // The reader has had all rows, and asks for no more.
  if (is_empty_) return true;
  if (delivery_ != Delivery::Whole) return false;
  void_rows_ += std::exchange(passed_rows_, 0);
  return true;
}

uint64_t ResultRelay::void_rows() const {
  const std::scoped_lock lock(mutex_);
  return void_rows_;
}

void ResultRelay::interrupt() {
  const std::scoped_lock lock(mutex_);
  waiting_.wake_all();
}

bool ResultRelay::has_ended() const {
  const std::scoped_lock lock(mutex_);
  return is_empty_ || is_abandoned_;
}

std::optional<LostOutput> ResultRelay::take_loss() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(loss_, std::nullopt);
}

std::variant<Batch, Blocked, Exhausted> ResultRelay::take(Waker& waker) {
  const std::scoped_lock lock(mutex_);
  if (is_empty_) return Exhausted{};
  try {
    while (is_open_ && source_) {
      auto taken = source_->take(waker);
      if (std::holds_alternative<Blocked>(taken)) break;
      const auto* batch = std::get_if<Batch>(&taken);
      // The rows are all there, whatever becomes of the source now.
      is_empty_ = batch == nullptr;
      if (is_empty_) return taken;
      const size_t skipped = std::min<uint64_t>(rows_to_skip_, batch->rows);
      rows_to_skip_ -= skipped;
      passed_rows_ += batch->rows - skipped;
      if (skipped < batch->rows) return batch->slice(skipped, batch->rows - skipped);
    }
  } catch (const LostOutput& loss) {
    loss_ = loss;
    source_.reset();
    coordinator_.wake();
  }
  waiting_.add(waker);
  return Blocked{Wait::Input};
}

void ResultRelay::abandon() {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  source_.reset();
  waiting_ = {};
  coordinator_.wake();
}

}  // namespace riffle
