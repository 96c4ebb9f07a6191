#include "cluster/worker_service.h"

#include <utility>

#include "base/arrow_status.h"
#include "cluster/options.h"
#include "cluster/outbox.h"
#include "cluster/plugin.h"
#include "cluster/protocol.h"
#include "cluster/remote_stream.h"
#include "cluster/served_stream.h"
#include "stages/wire/wire.h"

namespace riffle {
namespace {

/// Passes a task's news up to its coordinator.
class Reporter final : public TaskObserver {
 public:
  explicit Reporter(net::Duplex& coordinator) : opening_(outbox_, coordinator) {}

  void published(CutOffId id, const Key& key) override { outbox_.post(cut_off_message(id, key)); }
  void ended(TaskReport report) override { outbox_.post(tagged(Tag::Report, encode(report))); }
  /// Only a worker in another process can be lost.
  void lost(const Error& /*cause*/) override {}

 private:
  Outbox outbox_;
  Outbox::Opening opening_;
};

std::shared_ptr<Catalog> catalog_in(const std::shared_ptr<MemoryBudget>& budget) {
  auto catalog = std::make_shared<Catalog>();
  catalog->fit_in(budget);
  return catalog;
}

}  // namespace

WorkerService::WorkerService(const net::Address& address, const net::Options& options,
                             const Settings& resources)
    : budget_(std::make_shared<MemoryBudget>(resources.memory_limit)),
      peers_(std::make_shared<Peers>(options)),
      // The worker is a member, so it need not own this.
      worker_(std::make_shared<ThreadPool>(resources.threads), catalog_in(budget_),
              {std::shared_ptr<void>(), static_cast<OutputReader*>(this)}),
      arrivals_(worker_, std::chrono::milliseconds(options.timeout_ms)) {
  worker_.set_resources(resources);
  auto server = transport().listen(address, options, *this);
  if (!server.ok()) {
    throw user_error("cannot listen on {}; check that the host is this machine{}", url_of(address),
                     address.uses_tls ? ", the port is free and the key fits the certificate"
                                      : " and the port is free");
  }
  server_ = std::move(server).ValueUnsafe();
}

WorkerService::~WorkerService() {
  arrivals_.close();
  server_.reset();
}

arrow::Status WorkerService::exchange(const std::vector<std::string>& path, net::Duplex& client) {
  if (path.size() != 2) {
    return to_status(user_error("a task is malformed: its path must be a worker and an output"));
  }
  arrow::Status status;
  try {
    {
      const std::scoped_lock lock(mutex_);
      own_names_.insert(path[0]);
    }
    hold_lease(path[1], client);
  } catch (...) {
    status = to_status(to_error(std::current_exception()));
  }
  arrivals_.depart(path[1]);
  return status;
}

void WorkerService::hold_lease(const std::string& output, net::Duplex& coordinator) {
  const auto memory = std::make_shared<MemoryAccount>(budget_);
  const MemoryScope scope(memory, "receiving a table");
  std::optional<PackedTask> task = receive_task(coordinator);
  if (!task) return;
  task->output = output;
  Reporter reporter(coordinator);
  const std::unique_ptr<TaskLease> lease = worker_.start({}, std::move(*task), memory, reporter);
  arrivals_.arrive(output);
  while (const auto bytes = check(coordinator.receive())) {
    const LeaseMessage message(*bytes);
    if (message.tag == Tag::CutOff) {
      const SharedCutOff cut_off = decode_cut_off(message.body);
      lease->tighten(cut_off.id, cut_off.key);
    } else if (message.tag == Tag::Stop) {
      lease->stop();
    } else {
      throw message.unexpected();
    }
  }
}

arrow::Result<std::shared_ptr<arrow::RecordBatchReader>> WorkerService::get(
    std::string_view ticket, std::function<bool()> is_cancelled) {
  try {
    const ReadRequest request = decode_request(ticket);
    return serve_stream(arrivals_.wait_and_read(request), request,
                        std::make_shared<MemoryAccount>(budget_), std::move(is_cancelled));
  } catch (...) {
    return to_status(to_error(std::current_exception()));
  }
}

std::shared_ptr<BatchStream> WorkerService::read(const ReadRequest& request) {
  std::unique_lock lock(mutex_);
  const bool is_own = own_names_.contains(request.from.worker);
  lock.unlock();
  return is_own ? arrivals_.read(request) : read_remote(peers_, request);
}

}  // namespace riffle
