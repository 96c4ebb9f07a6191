#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/step_mutex.h"
#include "exec/operators/projector.h"
#include "exec/sequencer.h"
#include "stages/exchange/store.h"

namespace riffle {

/// Ends a task's last pipeline: divides its rows as the Exchange at its root says.
class Sender : public Sink, public Backlog {
 public:
  /// Adds what it sends to `sizes`, which gets an entry for each partition and must outlive it.
  Sender(const PlanNode& exchange, std::shared_ptr<Store> store, QueryContext& context,
         std::vector<PartitionSize>& sizes);
  ~Sender() override { store_->forget_sender(); }

  bool has_room(size_t lane, Waker& waker) override;
  void accept(size_t lane, Piece piece) override;
  void end() override { store_->flush(); }

  bool is_drained(Waker& waker) override;

 private:
  struct Addressed {
    uint32_t partition = 0;
    ExchangeBlock block;
  };
  using Divided = std::vector<Addressed>;

  Divided divide(size_t lane, const Batch& input);
  /// Adds `rows` as blocks that are within the limits and hold on to nothing else.
  void cut(uint32_t partition, const Batch& rows, Divided& divided);
  void send(Divided divided);

  const Exchange& exchange_;
  const std::shared_ptr<Store> store_;
  const BlockLimits limits_;
  Projector columns_;
  Projector keys_;

  /// Only if the order is kept. Lanes divide at the same time, and this lines up their results.
  std::optional<Sequencer<Divided>> in_order_;
  /// Held from taking an item of in_order_ until it is in the store. None may pass one that is
  /// lost.
  StepMutex sending_;

  std::mutex sizes_mutex_;
  std::vector<PartitionSize>& sizes_;
};

}  // namespace riffle
