#pragma once

#include <arrow/type_fwd.h>

#include <atomic>
#include <memory>

#include "exec/query_context.h"
#include "exec/sequencer.h"

namespace riffle {

/// The last sink of a query. Lanes convert their batches to Arrow, and the reader takes them in
/// order.
class ResultQueue : public Sink {
 public:
  struct Item {
    std::shared_ptr<arrow::RecordBatch> batch;
    /// A batch counts against the budget until the reader has it.
    Reservation memory;
  };

  ResultQueue(std::shared_ptr<arrow::Schema> schema, const QueryContext& context);

  bool has_room(size_t lane, Waker& waker) override { return queue_.has_room(lane, waker); }
  void accept(size_t lane, Piece piece) override;
  void end() override { queue_.close(); }

  std::variant<Item, Blocked, Exhausted> take(Waker& waker) { return queue_.take(waker); }
  void clear() { queue_.clear(); }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::optional<uint64_t> max_bytes_;
  std::atomic<uint64_t> bytes_ = 0;
  Sequencer<Item> queue_;
};

}  // namespace riffle
