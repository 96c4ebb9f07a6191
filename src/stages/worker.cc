#include "stages/worker.h"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "stages/task.h"
#include "stages/wire/wire.h"

namespace riffle {

struct Worker::State {
  /// Keeps a task's output known by its id.
  class Lease : public TaskLease {
   public:
    Lease(State& worker, std::string id, std::unique_ptr<Task> task)
        : worker_(worker), id_(std::move(id)), task_(std::move(task)) {}

    ~Lease() override {
      task_.reset();
      const std::scoped_lock lock(worker_.mutex);
      worker_.outputs.erase(id_);
    }

    void tighten(CutOffId id, const Key& key) override { task_->tighten(id, key); }
    void stop() override { task_->stop(); }

   private:
    State& worker_;
    const std::string id_;
    std::unique_ptr<Task> task_;
  };

  const std::shared_ptr<ThreadPool> threads;
  const std::shared_ptr<Catalog> catalog;
  const std::shared_ptr<OutputReader> peers;

  std::mutex mutex;
  /// Until they are set, a task goes by its own settings.
  std::optional<Settings> resources;
  std::unordered_map<std::string, std::shared_ptr<Output>> outputs;
};

Worker::Worker(std::shared_ptr<ThreadPool> threads, std::shared_ptr<Catalog> catalog,
               std::shared_ptr<OutputReader> peers)
    : state_(std::make_unique<State>(std::move(threads), std::move(catalog), std::move(peers))) {}

Worker::~Worker() = default;

void Worker::set_resources(const Settings& settings) {
  const std::scoped_lock lock(state_->mutex);
  state_->resources = settings;
}

std::vector<std::string> Worker::workers() { return {""}; }

std::unique_ptr<TaskLease> Worker::start(const std::string& /*worker*/, PackedTask task,
                                         std::shared_ptr<MemoryAccount> memory,
                                         TaskObserver& observer) {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  std::string id = task.output;
  const bool is_id_new = !id.empty() && !state.outputs.contains(id);
  auto load = [&state, is_id_new, packed = std::move(task),
               resources = state.resources](const ListingContext& listing) {
    if (!is_id_new) throw internal_error("the output of a task needs an id of its own");
    TaskSpec spec = unpack(packed, *state.catalog, listing);
    if (resources) {
      spec.settings.threads = resources->threads;
      spec.settings.memory_limit = resources->memory_limit;
      spec.settings.temp_directory = resources->temp_directory;
    }
    return spec;
  };
  const auto output = std::make_shared<Output>();
  auto started = std::make_unique<Task>(std::move(load), output, std::move(memory), *state.threads,
                                        *this, observer);
  if (!is_id_new) return started;
  state.outputs.emplace(id, output);
  return std::make_unique<State::Lease>(state, std::move(id), std::move(started));
}

std::shared_ptr<BatchStream> Worker::read(const ReadRequest& request) {
  std::unique_lock lock(state_->mutex);
  const auto found = state_->outputs.find(request.from.id);
  std::shared_ptr<Output> output = found != state_->outputs.end() ? found->second : nullptr;
  lock.unlock();
  if (!output) {
    if (state_->peers && !request.from.worker.empty()) return state_->peers->read(request);
    output = std::make_shared<Output>();
    output->lose();
  }
  return output->read(request);
}

}  // namespace riffle
