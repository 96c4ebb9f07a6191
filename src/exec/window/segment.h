#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "exec/window/calculation.h"
#include "exec/window/row_queue.h"
#include "exec/window/window.h"

namespace riffle {

/// Evaluates a window over one segment, as its blocks arrive. A block waits only until the calls
/// know all that they need for it, and those that wait can spill. For one thread at a time.
class Segment {
 public:
  Segment(const WindowSpec& spec, QueryContext& context);

  /// Only the first block may start partitions.
  void add(Batch batch);
  /// Says that no more will be added.
  void close() { is_closed_ = true; }

  bool is_ready() const;
  bool is_done() const { return is_closed_ && waiting_.empty(); }
  /// The output for the next block, which must be ready.
  Batch evaluate();

 private:
  struct Waiting {
    int64_t first = 0;
    int64_t end = 0;
    int64_t earlier_groups = 0;
    /// Where the peers of its last row end, once a later row has shown it.
    std::optional<int64_t> peers_end;
  };

  Buffer find_starts(const Batch& batch);

  const WindowSpec& spec_;
  /// The order keys that are not constants.
  Ordering order_;
  std::vector<std::unique_ptr<Calculation>> calculations_;
  Needs needs_;
  bool is_closed_ = false;
  /// With the starts as a last column.
  RowQueue rows_;
  std::deque<Waiting> waiting_;

  // Of the last row that was added.
  Key last_order_key_;
  int64_t groups_ = 0;
  // Of the last row that was evaluated.
  int64_t partition_begin_ = 0;
  int64_t peers_begin_ = 0;
};

}  // namespace riffle
