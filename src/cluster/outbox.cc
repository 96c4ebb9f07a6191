#include "cluster/outbox.h"

#include <utility>

#include "cluster/background.h"

namespace riffle {

Outbox::Opening::Opening(Outbox& outbox, net::Duplex& peer) : outbox_(outbox) {
  const std::scoped_lock lock(outbox_.mutex_);
  outbox_.peer_ = &peer;
  outbox_.start_sending();
}

Outbox::Opening::~Opening() {
  std::unique_lock lock(outbox_.mutex_);
  outbox_.is_closed_ = true;
  outbox_.messages_.clear();
  outbox_.idle_.wait(lock, [this] { return !outbox_.is_sending_; });
}

void Outbox::post(std::string message) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return;
  messages_.push_back(std::move(message));
  start_sending();
}

void Outbox::start_sending() {
  if (peer_ == nullptr || messages_.empty() || std::exchange(is_sending_, true)) return;
  run_in_background([this] { send_all(); });
}

void Outbox::send_all() {
  std::unique_lock lock(mutex_);
  while (!messages_.empty()) {
    std::string message = std::move(messages_.front());
    messages_.pop_front();
    lock.unlock();
    peer_->send(std::move(message));
    lock.lock();
  }
  is_sending_ = false;
  idle_.notify_all();
}

}  // namespace riffle
