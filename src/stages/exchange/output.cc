#include "stages/exchange/output.h"

#include <utility>

namespace riffle {

/// All that changes in it is guarded by its output's lock.
class Output::Reader : public BatchStream {
 public:
  Reader(std::shared_ptr<Output> output, ReadRequest request)
      : output_(std::move(output)), request_(std::move(request)) {
    const std::scoped_lock lock(output_->mutex_);
    if (output_->store_) attach();
    output_->readers_.insert(this);
  }

  ~Reader() override {
    const std::scoped_lock lock(output_->mutex_);
    output_->readers_.erase(this);
    if (!output_->layout_ && !output_->is_lost_) output_->withdrawn_.push_back(request_);
  }

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) override {
    std::unique_lock lock(output_->mutex_);
    if (refusal_) throw Error(*refusal_);
    if (const std::shared_ptr<BatchStream> rows = rows_) {
      lock.unlock();
      auto taken = take_from(*rows, waker);
      if (!std::holds_alternative<Blocked>(taken)) return taken;
      lock.lock();
    }
    if (output_->is_lost_) throw lost("it is no longer there");
    waiting_.add(waker);
    return Blocked{Wait::Input};
  }

  void attach() {
    try {
      rows_ = output_->open(request_);
    } catch (const Error& error) {
      refusal_ = error;
    }
    waiting_.wake_all();
  }

  void detach() {
    rows_.reset();
    waiting_.wake_all();
  }

 private:
  std::variant<Batch, Blocked, Exhausted> take_from(BatchStream& rows, Waker& waker) const {
    try {
      return rows.take(waker);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Transient) throw lost(error.what());
      throw;
    }
  }

  LostOutput lost(std::string_view cause) const {
    return {request_.from, text("cannot read the output of a task: {}", cause)};
  }

  const std::shared_ptr<Output> output_;
  const ReadRequest request_;
  std::shared_ptr<BatchStream> rows_;
  std::optional<Error> refusal_;
  WaitList waiting_;
};

std::shared_ptr<BatchStream> Output::read(ReadRequest request) {
  return std::make_shared<Reader>(shared_from_this(), std::move(request));
}

void Output::serve(std::shared_ptr<Store> store, ExchangeLayout layout) {
  const std::scoped_lock lock(mutex_);
  store_ = std::move(store);
  layout_ = std::move(layout);
  for (Reader* reader : readers_) reader->attach();
  for (const ReadRequest& request : std::exchange(withdrawn_, {})) {
    try {
      open(request).reset();
    } catch (const Error&) {
      // Nobody is left to hear the refusal.
      continue;
    }
  }
}

void Output::lose() {
  const std::scoped_lock lock(mutex_);
  is_lost_ = true;
  store_.reset();
  for (Reader* reader : readers_) reader->detach();
}

std::shared_ptr<BatchStream> Output::open(const ReadRequest& request) const {
  const ExchangeLayout& layout = layout_.value();
  if (request.types != layout.types) {
    throw internal_error("a receiver expects other columns than its sender has");
  }
  if (request.ordering != layout.ordering) {
    throw internal_error("a receiver expects another order than its sender keeps");
  }
  if (!request.ordering.empty() && request.reads.size() > 1) {
    throw internal_error("several partitions cannot be read as one ordered stream");
  }
  return store_->read(request);
}

}  // namespace riffle
