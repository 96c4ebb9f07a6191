#pragma once

#include "columns/gather.h"
#include "exec/backlog.h"
#include "exec/query_context.h"
#include "exec/sequencer.h"

namespace riffle {

/// The bytes that a queue between pipelines holds: enough for each lane to finish a merge's slice.
inline size_t queue_bytes(const QueryContext& context) {
  return context.lanes() * context.lane_bytes(32, size_t{16} << 20);
}

/// Ends one pipeline, and gives its batches in order to the source of the next. It runs ahead of
/// its reader by little more than the reader has taken so far, since a LIMIT may end that at any
/// time.
class Handoff : public Sink, public BatchStream, public Backlog {
 public:
  /// The queues of an operator with many inputs are `sharers` of one queue's bytes.
  explicit Handoff(const QueryContext& context, size_t sharers = 1)
      : queue_(context.lanes(), 0, queue_bytes(context) / sharers) {}

  bool has_room(size_t lane, Waker& waker) override { return queue_.has_room(lane, waker); }

  void accept(size_t lane, Piece piece) override {
    std::optional<Batch> batch;
    if (piece.batch.rows > 0) batch = compact(piece.batch);
    const size_t bytes = batch ? sizeof(Batch) + held_bytes(*batch) : 0;
    queue_.put(lane, piece, std::move(batch), bytes);
  }

  void end() override { queue_.close(); }

  bool is_drained(Waker& waker) override { return queue_.is_drained(waker); }

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) override { return queue_.take(waker); }

 private:
  Sequencer<Batch> queue_;
};

}  // namespace riffle
