#include "cluster/arrivals.h"

#include <utility>

#include "cluster/background.h"

namespace riffle {
namespace {

constexpr size_t remembered_departures = 4096;

/// Blocked until it is given the stream that it stands for.
class AwaitedStream final : public BatchStream {
 public:
  /// What the stream shares with the thread that waits for it.
  struct Slot {
    void fill(std::shared_ptr<BatchStream> stream) {
      const std::scoped_lock lock(mutex);
      if (!has_left) rows = std::move(stream);
      takers.wake_all();
    }

    std::mutex mutex;
    std::shared_ptr<BatchStream> rows;
    WaitList takers;
    bool has_left = false;
  };

  AwaitedStream(std::shared_ptr<Slot> slot, OutputHandle from)
      : slot_(std::move(slot)), from_(std::move(from)) {}

  ~AwaitedStream() override {
    const std::scoped_lock lock(slot_->mutex);
    slot_->has_left = true;
    slot_->takers = {};
    slot_->rows.reset();
  }

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) override {
    std::unique_lock lock(slot_->mutex);
    if (BatchStream* rows = slot_->rows.get()) {
      lock.unlock();
      try {
        return rows->take(waker);
      } catch (const LostOutput& loss) {
        // The coordinator knows an output by its worker's name too.
        throw LostOutput(from_, loss.what());
      }
    }
    slot_->takers.add(waker);
    return Blocked{Wait::Input};
  }

 private:
  const std::shared_ptr<Slot> slot_;
  const OutputHandle from_;
};

}  // namespace

Arrivals::~Arrivals() {
  close();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return background_reads_ == 0; });
}

void Arrivals::arrive(const std::string& output) {
  const std::scoped_lock lock(mutex_);
  known_.insert(output);
  changed_.notify_all();
}

void Arrivals::depart(const std::string& output) {
  arrive(output);
  const std::scoped_lock lock(mutex_);
  departed_.push_back(output);
  if (departed_.size() <= remembered_departures) return;
  known_.erase(departed_.front());
  departed_.pop_front();
}

void Arrivals::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

std::shared_ptr<BatchStream> Arrivals::wait_and_read(ReadRequest request) {
  {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience_,
                      [&] { return is_closed_ || known_.contains(request.from.id); });
  }
  // With a name, a worker would ask its peers for what it does not have.
  request.from.worker.clear();
  return worker_.read(request);
}

std::shared_ptr<BatchStream> Arrivals::read(const ReadRequest& request) {
  auto slot = std::make_shared<AwaitedStream::Slot>();
  const std::scoped_lock lock(mutex_);
  ++background_reads_;
  run_in_background([this, slot, request] {
    slot->fill(wait_and_read(request));
    const std::scoped_lock ending(mutex_);
    --background_reads_;
    changed_.notify_all();
  });
  return std::make_shared<AwaitedStream>(std::move(slot), request.from);
}

}  // namespace riffle
