#include "cluster/peers.h"

#include <utility>

#include "base/arrow_status.h"
#include "cluster/options.h"
#include "cluster/plugin.h"
#include "cluster/protocol.h"

namespace riffle {

Peers::Peers(net::Options options, Listener on_silence)
    : transport_(transport()), options_(std::move(options)), on_silence_(std::move(on_silence)) {}

Peers::Link::Link(Peers& peers, std::string url) : peers_(peers), url_(std::move(url)) {
  const std::scoped_lock lock(peers_.mutex_);
  auto found = peers_.clients_.find(url_);
  if (found == peers_.clients_.end()) {
    auto client = riffle::check(peers_.transport_.connect(parse_url(url_), peers_.options_));
    found = peers_.clients_.emplace(url_, std::move(client)).first;
  }
  client_ = found->second;
}

void Peers::Link::check(const arrow::Status& status) const {
  if (status.ok()) return;
  if (!status.IsIOError()) throw on_worker(from_status(status), url_);
  const Error cause(ErrorKind::Transient,
                    text("worker {} does not answer: {}", url_, status.message()));
  const std::scoped_lock lock(peers_.mutex_);
  // A connection that has failed would go on failing for a while after its worker is back. And if
  // it has been replaced already, its failure is old news.
  const auto found = peers_.clients_.find(url_);
  if (found != peers_.clients_.end() && found->second == client_) {
    peers_.clients_.erase(found);
    if (peers_.on_silence_) peers_.on_silence_(url_, cause);
  }
  throw Error(cause);
}

Canceller::Scope::Scope(Canceller& canceller, net::Cancellable& call) : canceller_(canceller) {
  const std::scoped_lock lock(canceller_.mutex_);
  canceller_.call_ = &call;
  if (canceller_.is_cancelled_) call.cancel();
}

Canceller::Scope::~Scope() {
  const std::scoped_lock lock(canceller_.mutex_);
  canceller_.call_ = nullptr;
}

void Canceller::cancel() {
  const std::scoped_lock lock(mutex_);
  is_cancelled_ = true;
  if (call_ != nullptr) call_->cancel();
}

}  // namespace riffle
