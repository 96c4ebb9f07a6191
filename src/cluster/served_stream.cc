#include "cluster/served_stream.h"

#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "cluster/protocol.h"
#include "cluster/row_codec.h"
#include "columns/gather.h"
#include "exec/operators/splitter.h"

namespace riffle {
namespace {

/// Only a single row makes a larger message.
constexpr int64_t most_message_bytes = int64_t{8} << 20;
/// Beside sending this much, the fixed cost of a message is small.
constexpr size_t bytes_worth_a_message = size_t{512} << 10;
constexpr size_t rows_worth_a_message = size_t{32} << 10;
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
  ServedStream(std::shared_ptr<BatchStream> rows, const ReadRequest& request,
               std::shared_ptr<MemoryAccount> memory, std::function<bool()> is_cancelled)
      : codec_(request.types),
        // An ordered receiver holds a block of every sender, and has chosen their size.
        most_gathered_bytes_(request.ordering.empty()
                                 ? std::min(bytes_worth_a_message, memory->budget().limit() / 512)
                                 : 0),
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

  /// Waits for a batch, and adds what else is ready. Returns false at the end of the rows.
  bool take() {
    // Messages grow as the stream is read, since a LIMIT may end that at any time.
    const size_t enough = taken_bytes_ + std::min(taken_bytes_ / 4, most_gathered_bytes_);
    std::vector<Batch> parts;
    size_t rows = 0;
    while (rows == 0 || (taken_bytes_ < enough && rows < rows_worth_a_message)) {
      auto taken = rows_->take(doorbell_);
      if (auto* batch = std::get_if<Batch>(&taken)) {
        taken_bytes_ += written_bytes(*batch);
        rows += batch->rows;
        // Sent alone, an empty batch would end the stream.
        if (batch->rows > 0) parts.push_back(std::move(*batch));
      } else if (!parts.empty() || std::holds_alternative<Exhausted>(taken)) {
        break;
      } else {
        wait();
      }
    }
    if (!parts.empty()) unsent_.push_back(concatenate(parts));
    return !parts.empty();
  }

  void wait() {
    while (!doorbell_.wait(cancellation_poll)) {
      if (is_cancelled_()) throw Error(ErrorKind::Transient, "the call was cancelled");
    }
  }

  const RowCodec codec_;
  const size_t most_gathered_bytes_;
  const std::shared_ptr<MemoryAccount> memory_;
  const std::function<bool()> is_cancelled_;
  /// Outlives the stream that rings it.
  Doorbell doorbell_;
  /// Null once its end has been sent.
  std::shared_ptr<BatchStream> rows_;
  /// The last goes first.
  std::vector<Batch> unsent_;
  size_t taken_bytes_ = 0;
};

}  // namespace

std::shared_ptr<arrow::RecordBatchReader> serve_stream(std::shared_ptr<BatchStream> rows,
                                                       const ReadRequest& request,
                                                       std::shared_ptr<MemoryAccount> memory,
                                                       std::function<bool()> is_cancelled) {
  return std::make_shared<ServedStream>(std::move(rows), request, std::move(memory),
                                        std::move(is_cancelled));
}

}  // namespace riffle
