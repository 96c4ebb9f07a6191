#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "exec/exchange_layout.h"
#include "stages/exchange/store.h"

namespace riffle {

/// What readers see of one attempt of one task, from before it has a plan until after it is gone.
/// Safe to share among threads.
class Output : public std::enable_shared_from_this<Output> {
 public:
  /// The stream is blocked until serve(). It throws if the request does not fit the rows.
  std::shared_ptr<BatchStream> read(ReadRequest request);

  void serve(std::shared_ptr<Store> store, ExchangeLayout layout);

  /// Frees the rows. From now on every stream throws LostOutput.
  void lose();

 private:
  class Reader;

  /// Throws if the request is refused.
  std::shared_ptr<BatchStream> open(const ReadRequest& request) const;

  std::mutex mutex_;
  std::shared_ptr<Store> store_;
  std::optional<ExchangeLayout> layout_;
  bool is_lost_ = false;
  std::set<Reader*> readers_;
  /// The requests of readers that left before there was a store to tell.
  std::vector<ReadRequest> withdrawn_;
};

}  // namespace riffle
