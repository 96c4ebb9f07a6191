#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "columns/cut_off.h"
#include "columns/neighbours.h"
#include "exec/operators/run_cutter.h"
#include "exec/pipeline.h"

namespace riffle {

/// One side of a merge join: a stream, and the rows that were read from it and are still needed.
/// For one thread at a time.
class OrderedInput {
 public:
  /// Each batch of `stream` is in the order of `ordering`. `skip` may be null. With `ends_at_null`,
  /// the rows from the first whose leading key is NULL on are of no use.
  OrderedInput(std::shared_ptr<BatchStream> stream, std::shared_ptr<CutOff> skip, Ordering ordering,
               bool ends_at_null);

  /// Adds the stream's next batch, or finds that it has ended. Throws if it is out of order.
  std::optional<Blocked> read(Waker& waker);
  bool has_ended() const { return has_ended_; }

  bool can_skip() const { return skip_ != nullptr; }
  /// Tells the stream that it may leave out the rows whose leading key is before that of `key`.
  void skip_to(const Key& key);

  bool empty() const { return rows_ == 0; }
  size_t rows() const { return rows_; }
  size_t bytes() const;
  /// An estimate, from the batch that was read last.
  size_t row_bytes() const { return row_bytes_; }

  Key key(size_t row) const;
  Key last_key() const { return key(rows_ - 1); }
  /// How many rows come before `key`, which may have only the first few values.
  size_t count_before(const Key& key, Ties ties) const;

  /// These are about the first `rows` rows, and copy none.
  std::vector<Batch> peek(size_t rows) const;
  void drop(size_t rows);
  std::vector<Batch> take(size_t rows);

 private:
  struct Part {
    Batch batch;
    size_t row_bytes = 0;
  };

  void append(Batch batch);

  std::shared_ptr<BatchStream> stream_;
  std::shared_ptr<CutOff> skip_;
  Ordering ordering_;
  bool ends_at_null_;
  bool has_ended_ = false;
  std::deque<Part> parts_;
  size_t rows_ = 0;
  size_t row_bytes_ = 0;
  /// The key of the last row that was read. Empty before the first.
  Key reached_;
};

}  // namespace riffle
