#include "cluster/served_stream.h"

#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "cluster/protocol.h"
#include "cluster/row_codec.h"

namespace riffle {
namespace {

/// Only a single row makes a larger message.
constexpr int64_t most_message_bytes = int64_t{8} << 20;
/// Flight tells of a cancellation only when it is asked.
constexpr std::chrono::milliseconds cancellation_poll{20};

class Doorbell final : public Waker {
 public:
  void wake() override {
    const std::scoped_lock lock(mutex_);
    has_rung_ = true;
    rung_.notify_one();
  }

  /// Returns false if it has not rung within `most`.
  bool wait(std::chrono::milliseconds most) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, most, [this] { return has_rung_; });
    return std::exchange(has_rung_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
};

class ServedStream final : public arrow::RecordBatchReader {
 public:
  ServedStream(std::shared_ptr<BatchStream> rows, std::vector<Type> types,
               std::shared_ptr<MemoryAccount> memory, std::function<bool()> is_cancelled)
      : codec_(std::move(types)),
        memory_(std::move(memory)),
        is_cancelled_(std::move(is_cancelled)),
        rows_(std::move(rows)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return codec_.schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    try {
      const MemoryScope scope(memory_, "sending rows");
      *batch = rows_ ? next() : nullptr;
      return arrow::Status::OK();
    } catch (...) {
      return to_status(to_error(std::current_exception()));
    }
  }

 private:
  std::shared_ptr<arrow::RecordBatch> next() {
    if (unsent_.empty() && !take()) {
      rows_.reset();
      return codec_.empty();
    }
    Batch batch = std::move(unsent_.back());
    unsent_.pop_back();
    while (true) {
      auto encoded = codec_.encode(batch);
      if (batch.rows == 1 || arrow::util::TotalBufferSize(*encoded) <= most_message_bytes) {
        return encoded;
      }
      const size_t half = batch.rows / 2;
      unsent_.push_back(batch.slice(half, batch.rows - half));
      batch = batch.slice(0, half);
    }
  }

  /// Returns false at the end of the rows.
  bool take() {
    while (true) {
      auto taken = rows_->take(doorbell_);
      if (std::holds_alternative<Exhausted>(taken)) return false;
      if (auto* batch = std::get_if<Batch>(&taken)) {
        // Sent as it is, an empty batch would end the stream.
        if (batch->rows == 0) continue;
        unsent_.push_back(std::move(*batch));
        return true;
      }
      while (!doorbell_.wait(cancellation_poll)) {
        if (is_cancelled_()) throw Error(ErrorKind::Transient, "the call was cancelled");
      }
    }
  }

  const RowCodec codec_;
  const std::shared_ptr<MemoryAccount> memory_;
  const std::function<bool()> is_cancelled_;
  /// Outlives the stream that rings it.
  Doorbell doorbell_;
  /// Null once its end has been sent.
  std::shared_ptr<BatchStream> rows_;
  /// The last goes first.
  std::vector<Batch> unsent_;
};

}  // namespace

std::shared_ptr<arrow::RecordBatchReader> serve_stream(std::shared_ptr<BatchStream> rows,
                                                       std::vector<Type> types,
                                                       std::shared_ptr<MemoryAccount> memory,
                                                       std::function<bool()> is_cancelled) {
  return std::make_shared<ServedStream>(std::move(rows), std::move(types), std::move(memory),
                                        std::move(is_cancelled));
}

}  // namespace riffle
