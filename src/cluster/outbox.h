#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>

#include "net/transport.h"

namespace riffle {

/// Sends messages in order, for threads that may not wait. Safe to share among threads.
class Outbox {
 public:
  /// Messages wait for this to be made, and are dropped once it is gone.
  class Opening {
   public:
    Opening(Outbox& outbox, net::Duplex& peer);
    Opening(const Opening&) = delete;
    Opening& operator=(const Opening&) = delete;
    /// Waits for the message that is being sent.
    ~Opening();

   private:
    Outbox& outbox_;
  };

  void post(std::string message);

 private:
  void start_sending();
  void send_all();

  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<std::string> messages_;
  net::Duplex* peer_ = nullptr;
  bool is_sending_ = false;
  bool is_closed_ = false;
};

}  // namespace riffle
