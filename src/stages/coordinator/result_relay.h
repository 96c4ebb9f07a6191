#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "exec/pipeline.h"
#include "stages/messages.h"

namespace riffle {

/// How the user gets a query's rows.
enum class Delivery : uint8_t {
  Streamed,  ///< As they come.
  Whole,     ///< Only once all have come, so that the first can still be taken back.
};

/// Passes the rows of stage 0 to the query's reader, through any restarts of that stage. Safe to
/// share among threads.
class ResultRelay {
 public:
  /// Wakes `coordinator` when its source is lost, and when its reader has gone.
  ResultRelay(bool is_open, Waker& coordinator) : coordinator_(coordinator), is_open_(is_open) {}

  /// The one reader. It must not outlive the relay.
  std::shared_ptr<BatchStream> reader();

  /// Rows are held back until this is called. The first call decides their delivery.
  void open(Delivery delivery);
  /// Goes on from `source`, after as many rows as have been passed. Null stands for no rows.
  void connect(std::shared_ptr<BatchStream> source);
  /// Drops the source, and returns how many rows have been passed.
  uint64_t disconnect();
  /// After disconnect(): makes the rows that have been passed void, so that the next source is read
  /// from its start. Returns false if the user may have seen them.
  bool take_back();
  /// How many of the reader's first rows are void.
  uint64_t void_rows() const;
  /// Has the reader look at the query's stop signal.
  void interrupt();

  /// Whether all rows have been passed, or the reader has gone.
  bool has_ended() const;
  /// The failure of the source, once.
  std::optional<LostOutput> take_loss();

 private:
  class Reader;

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker);
  void abandon();

  Waker& coordinator_;
  mutable std::mutex mutex_;
  bool is_open_;
  std::optional<Delivery> delivery_;
  bool is_empty_ = false;
  bool is_abandoned_ = false;
  std::shared_ptr<BatchStream> source_;
  std::optional<LostOutput> loss_;
  uint64_t passed_rows_ = 0;
  uint64_t rows_to_skip_ = 0;
  uint64_t void_rows_ = 0;
  WaitList waiting_;
};

}  // namespace riffle
