#include "cluster/remote_pool.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <utility>

#include "cluster/background.h"
#include "cluster/options.h"
#include "cluster/remote_lease.h"
#include "cluster/remote_stream.h"

namespace riffle {
namespace {

constexpr std::chrono::milliseconds first_probe_pause{50};
constexpr std::chrono::milliseconds longest_probe_pause{1000};

struct Member {
  std::string url;
  bool has_answered = false;
  /// Why it is left out.
  std::optional<Error> fault;
  bool is_listed = true;

  bool is_alive() const { return has_answered && !fault; }
};

}  // namespace

/// Each listed member that is not alive has one thread that probes it.
class RemotePool::Roster : public std::enable_shared_from_this<Roster> {
 public:
  explicit Roster(net::Options options)
      : peers_(std::move(options),
               [this](const std::string& url, const Error& cause) { leave_out(url, cause); }) {}

  std::shared_ptr<Peers> peers() { return {shared_from_this(), &peers_}; }

  void replace(const std::vector<std::string>& urls) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<Member>> members;
    members.reserve(urls.size());
    for (const std::string& url : urls) {
      std::shared_ptr<Member> member = find(url);
      if (!member) start_probing(member = std::make_shared<Member>(url));
      members.push_back(std::move(member));
    }
    for (const auto& old : members_) old->is_listed = std::ranges::count(members, old) > 0;
    members_ = std::move(members);
    changed_.notify_all();
  }

  std::vector<std::string> usable() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] {
      return std::ranges::any_of(members_, &Member::is_alive) ||
             std::ranges::all_of(members_, [](const auto& one) { return one->fault.has_value(); });
    });
    std::vector<std::string> urls;
    std::string causes;
    for (const auto& member : members_) {
      const std::optional<Error>& fault = member->fault;
      // A wrong token is the user's to mend, and working around it would hide that.
      if (fault && fault->kind() != ErrorKind::Transient && !member->has_answered) {
        throw Error(*fault);
      }
      if (fault) {
        causes += text("\n  {}", fault->what());
      } else {
        urls.push_back(member->url);
      }
    }
    if (!urls.empty()) return urls;
    throw Error(ErrorKind::Transient,
                causes.empty() ? "there are no workers" : "no worker can be reached:" + causes);
  }

 private:
  std::shared_ptr<Member> find(const std::string& url) const {
    const auto found = std::ranges::find(members_, url, &Member::url);
    return found != members_.end() ? *found : nullptr;
  }

  void leave_out(const std::string& url, const Error& cause) {
    const std::scoped_lock lock(mutex_);
    const std::shared_ptr<Member> member = find(url);
    if (!member) return;
    if (member->is_alive()) start_probing(member);
    member->fault = cause;
    changed_.notify_all();
  }

  void start_probing(const std::shared_ptr<Member>& member) {
    run_in_background([self = shared_from_this(), member] { self->probe_until_alive(*member); });
  }

  void probe_until_alive(Member& member) {
    for (auto pause = first_probe_pause;; pause = std::min(pause * 2, longest_probe_pause)) {
      std::optional<Error> fault = probe(member.url);
      std::unique_lock lock(mutex_);
      member.has_answered |= !fault;
      member.fault = std::move(fault);
      changed_.notify_all();
      if (!member.fault || changed_.wait_for(lock, pause, [&] { return !member.is_listed; }))
        return;
    }
  }

  std::optional<Error> probe(const std::string& url) {
    try {
      const Peers::Link worker(peers_, url);
      worker.check(worker->probe());
      return std::nullopt;
    } catch (...) {
      return to_error(std::current_exception());
    }
  }

  Peers peers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::shared_ptr<Member>> members_;
};

RemotePool::RemotePool(const Cluster& cluster)
    : roster_(std::make_shared<Roster>(client_options(cluster.network))) {
  set_workers(cluster.workers);
}

RemotePool::~RemotePool() { roster_->replace({}); }

void RemotePool::set_workers(const std::vector<std::string>& urls) {
  std::vector<std::string> names;
  names.reserve(urls.size());
  for (const std::string& url : urls) {
    std::string name = url_of(parse_url(url));
    if (std::ranges::count(names, name) > 0) throw user_error("worker {} is listed twice", name);
    names.push_back(std::move(name));
  }
  roster_->replace(names);
}

std::vector<std::string> RemotePool::workers() { return roster_->usable(); }

std::unique_ptr<TaskLease> RemotePool::start(const std::string& worker, PackedTask task,
                                             std::shared_ptr<MemoryAccount> memory,
                                             TaskObserver& observer) {
  return start_remote(roster_->peers(), worker, std::move(task), std::move(memory), observer);
}

std::shared_ptr<BatchStream> RemotePool::read(const ReadRequest& request) {
  return read_remote(roster_->peers(), request);
}

}  // namespace riffle
