#include "cluster/remote_lease.h"

#include <utility>

#include "cluster/background.h"
#include "cluster/outbox.h"
#include "cluster/protocol.h"
#include "stages/wire/wire.h"

namespace riffle {
namespace {

/// What a lease shares with the thread that makes its call.
class LeaseCall {
 public:
  LeaseCall(std::string url, PackedTask task, TaskObserver& observer)
      : url_(std::move(url)), task_(std::move(task)), observer_(&observer) {}

  void run(Peers& peers) {
    try {
      converse(Peers::Link(peers, url_));
    } catch (...) {
      const Error error = to_error(std::current_exception());
      tell([&](TaskObserver& observer) {
        has_reported_ ? observer.lost(error) : observer.ended({.error = error});
      });
    }
  }

  void post(std::string message) { outbox_.post(std::move(message)); }

  void release() {
    canceller_.cancel();
    const std::scoped_lock lock(telling_);
    observer_ = nullptr;
  }

 private:
  /// Returns only once the lease has been released.
  void converse(const Peers::Link& worker) {
    const auto call = worker.check(worker->exchange({url_, task_.output}));
    const Canceller::Scope cancellable(canceller_, *call);
    send_task(std::exchange(task_, {}), *call);
    const Outbox::Opening opening(outbox_, *call);
    try {
      listen(worker, *call);
    } catch (...) {
      // The outbox may be waiting for a worker that no longer reads.
      call->cancel();
      throw;
    }
  }

  void listen(const Peers::Link& worker, net::Duplex& call) {
    while (true) {
      auto received = call.receive();
      if (canceller_.is_cancelled()) return;
      const std::shared_ptr<arrow::Buffer> bytes = worker.check(std::move(received));
      if (!bytes) worker.check(arrow::Status::IOError("it has given up a task"));
      try {
        hear(LeaseMessage(*bytes));
      } catch (const Error& error) {
        throw on_worker(error, url_);
      }
    }
  }

  void hear(const LeaseMessage& message) {
    if (message.tag == Tag::CutOff) {
      const SharedCutOff cut_off = decode_cut_off(message.body);
      tell([&](TaskObserver& observer) { observer.published(cut_off.id, cut_off.key); });
    } else if (message.tag == Tag::Report && !has_reported_) {
      TaskReport report = decode_report(message.body);
      if (report.error) report.error = on_worker(*report.error, url_);
      has_reported_ = true;
      tell([&](TaskObserver& observer) { observer.ended(std::move(report)); });
    } else {
      throw message.unexpected();
    }
  }

  template <class News>
  void tell(const News& news) {
    const std::scoped_lock lock(telling_);
    if (observer_ != nullptr) news(*observer_);
  }

  const std::string url_;
  PackedTask task_;
  bool has_reported_ = false;
  Canceller canceller_;
  Outbox outbox_;
  std::mutex telling_;
  TaskObserver* observer_;
};

class RemoteLease final : public TaskLease {
 public:
  explicit RemoteLease(std::shared_ptr<LeaseCall> call) : call_(std::move(call)) {}
  ~RemoteLease() override { call_->release(); }

  void tighten(CutOffId id, const Key& key) override { call_->post(cut_off_message(id, key)); }
  void stop() override {
    if (!is_stopped_.exchange(true)) call_->post(tagged(Tag::Stop));
  }

 private:
  const std::shared_ptr<LeaseCall> call_;
  std::atomic<bool> is_stopped_ = false;
};

}  // namespace

std::unique_ptr<TaskLease> start_remote(std::shared_ptr<Peers> peers, std::string url,
                                        PackedTask task, std::shared_ptr<MemoryAccount> memory,
                                        TaskObserver& observer) {
  auto call = std::make_shared<LeaseCall>(std::move(url), std::move(task), observer);
  run_in_background([call, peers = std::move(peers), memory = std::move(memory)] {
    const MemoryScope scope(memory, "sending a task");
    call->run(*peers);
  });
  return std::make_unique<RemoteLease>(std::move(call));
}

}  // namespace riffle
