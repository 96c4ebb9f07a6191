#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "base/error.h"
#include "net/transport.h"

namespace riffle {

/// Keeps a connection to each worker that has been called. Safe to share among threads.
class Peers {
 public:
  /// Hears that a worker has not answered, on any thread, and must not make a Link meanwhile.
  using Listener = std::function<void(const std::string& url, const Error& cause)>;

  /// The use of one connection, by one thread.
  class Link {
   public:
    Link(Peers& peers, std::string url);

    net::Client* operator->() const { return client_.get(); }

    /// Throws a failure as an error that names the worker: a transient one, if it did not answer.
    void check(const arrow::Status& status) const;
    template <class T>
    T check(arrow::Result<T> result) const {
      check(result.status());
      return std::move(result).ValueUnsafe();
    }

   private:
    Peers& peers_;
    std::string url_;
    std::shared_ptr<net::Client> client_;
  };

  /// Throws if Flight cannot be loaded.
  explicit Peers(net::Options options, Listener on_silence = {});

 private:
  const net::Transport& transport_;
  const net::Options options_;
  const Listener on_silence_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<net::Client>> clients_;
};

/// Lets any thread cancel a call that another makes, even before it has begun.
class Canceller {
 public:
  /// While this lives, cancelling reaches `call`.
  class Scope {
   public:
    Scope(Canceller& canceller, net::Cancellable& call);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Canceller& canceller_;
  };

  void cancel();
  bool is_cancelled() const { return is_cancelled_; }

 private:
  std::mutex mutex_;
  net::Cancellable* call_ = nullptr;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace riffle
