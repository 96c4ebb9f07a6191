#include "cluster/remote_stream.h"

#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <condition_variable>
#include <deque>
#include <utility>

#include "cluster/background.h"
#include "cluster/protocol.h"
#include "cluster/row_codec.h"
#include "stages/wire/wire.h"

namespace riffle {
namespace {

/// No further batch is asked for while more than this waits.
constexpr size_t full_capacity = size_t{256} << 10;

/// What the thread that receives a stream shares with those that take from it.
class Download {
 public:
  explicit Download(const ReadRequest& request) : from_(request.from), codec_(request.types) {}

  void run(Peers& peers, std::string ticket) {
    std::optional<Error> failure;
    try {
      receive(Peers::Link(peers, from_.worker), std::move(ticket));
    } catch (...) {
      failure = to_error(std::current_exception());
    }
    const std::scoped_lock lock(mutex_);
    failure_ = std::move(failure);
    has_ended_ = true;
    takers_.wake_all();
  }

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) {
    std::unique_lock lock(mutex_);
    if (failure_ && failure_->kind() == ErrorKind::Transient) {
      throw LostOutput(from_, failure_->what());
    }
    if (failure_) throw Error(*failure_);
    if (queue_.empty() && has_ended_) {
      read_ahead_ = {};
      return Exhausted{};
    }
    if (queue_.empty()) {
      takers_.add(waker);
      return Blocked{Wait::Input};
    }
    // The receiving thread belongs to no query, so what it will hold next is charged here.
    read_ahead_ = {};
    read_ahead_ = Reservation(capacity_ + queue_.front().bytes);
    const Received next = std::move(queue_.front());
    queue_.pop_front();
    queued_bytes_ -= next.bytes;
    capacity_ = std::min(capacity_ + (next.bytes / 2), full_capacity);
    lock.unlock();
    room_.notify_one();
    // Here, so that the work counts against the query's threads, and the rows against its memory.
    return codec_.decode(*next.batch);
  }

  void leave() {
    canceller_.cancel();
    const std::scoped_lock lock(mutex_);
    takers_ = {};
    read_ahead_ = {};
    room_.notify_one();
  }

 private:
  struct Received {
    std::shared_ptr<arrow::RecordBatch> batch;
    size_t bytes = 0;
  };

  void receive(const Peers::Link& worker, std::string ticket) {
    // Even a reader that has left calls, since the sender would otherwise wait for it.
    const std::unique_ptr<net::GetCall> call = worker.check(worker->get(std::move(ticket)));
    const Canceller::Scope cancellable(canceller_, *call);
    while (wait_for_room()) {
      auto received = call->next();
      if (canceller_.is_cancelled()) return;
      std::shared_ptr<arrow::RecordBatch> batch = worker.check(std::move(received));
      if (!batch) {
        throw on_worker({ErrorKind::Transient, "the output of a task was cut short"}, from_.worker);
      }
      if (batch->num_rows() == 0) return;
      const auto bytes = static_cast<size_t>(arrow::util::TotalBufferSize(*batch)) + 1024;
      const std::scoped_lock lock(mutex_);
      queue_.push_back({.batch = std::move(batch), .bytes = bytes});
      queued_bytes_ += bytes;
      takers_.wake_all();
    }
  }

  /// Returns false if the reader has left.
  bool wait_for_room() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [this] { return queued_bytes_ <= capacity_ || canceller_.is_cancelled(); });
    return !canceller_.is_cancelled();
  }

  const OutputHandle from_;
  const RowCodec codec_;
  Canceller canceller_;

  std::mutex mutex_;
  std::condition_variable room_;
  WaitList takers_;
  std::deque<Received> queue_;
  size_t queued_bytes_ = 0;
  /// Grows as the stream is read, since a LIMIT may end that at any time.
  size_t capacity_ = 0;
  Reservation read_ahead_;
  std::optional<Error> failure_;
  bool has_ended_ = false;
};

class RemoteStream final : public BatchStream {
 public:
  explicit RemoteStream(std::shared_ptr<Download> download) : download_(std::move(download)) {}
  ~RemoteStream() override { download_->leave(); }

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) override {
    return download_->take(waker);
  }

 private:
  const std::shared_ptr<Download> download_;
};

}  // namespace

std::shared_ptr<BatchStream> read_remote(std::shared_ptr<Peers> peers, const ReadRequest& request) {
  auto download = std::make_shared<Download>(request);
  run_in_background([download, peers = std::move(peers), ticket = encode(request)] {
    download->run(*peers, ticket);
  });
  return std::make_shared<RemoteStream>(std::move(download));
}

}  // namespace riffle
