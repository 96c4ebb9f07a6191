#include "exec/window/window.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "base/step_mutex.h"
#include "exec/window/segment.h"

namespace riffle {
namespace {

/// Cuts its input into segments, at the first new partition of each batch. Any lane may read the
/// input, advance a segment that no other is at, or emit what the oldest segment has finished.
class WindowSource : public Source {
 public:
  WindowSource(WindowSpec spec, std::shared_ptr<BatchStream> input, QueryContext& context)
      : spec_(std::move(spec)),
        input_(std::move(input)),
        context_(context),
        block_rows_(context.settings.sorted_selection_merge_block_size),
        block_bytes_(std::max<size_t>(context.lane_bytes(32, size_t{4} << 20), 1)) {}

  Pulled pull(size_t /*lane*/, Waker& waker) override {
    return mutex_.run([&](Lock& lock) { return step(waker, lock); });
  }

 private:
  using Lock = StepMutex::Lock;

  /// How many blocks may wait on either side of a segment.
  static constexpr size_t queued_blocks = 2;
  /// So many times it does not wait for a full block, since a LIMIT may need no more rows.
  static constexpr size_t eager_advances = 64;

  struct Job {
    std::vector<Batch> input;
    /// How many blocks it would fill, by its rows or by its bytes.
    double input_blocks = 0;
    bool has_all_input = false;
    /// While it is busy, `segment` belongs to one lane.
    bool is_busy = false;
    std::unique_ptr<Segment> segment;
    bool is_done = false;
    std::deque<Batch> output;
  };

  Pulled step(Waker& waker, Lock& lock) {
    while (!jobs_.empty() && jobs_.front().is_done && jobs_.front().output.empty()) {
      jobs_.pop_front();
      waiting_.wake_all();
    }
    if (jobs_.empty() && is_input_done_) return Exhausted{};
    if (!jobs_.empty() && !jobs_.front().output.empty()) return emit();
    for (Job& job : jobs_) {
      if (!can_advance(job)) continue;
      advance(job, lock);
      return Worked{};
    }
    Wait reason = Wait::Sibling;
    if (can_read()) {
      if (read(waker)) return Worked{};
      reason = Wait::Input;
    }
    waiting_.add(waker);
    return Blocked{reason};
  }

  Piece emit() {
    std::deque<Batch>& output = jobs_.front().output;
    Piece piece{.batch = std::move(output.front()), .sequence = next_sequence_++};
    output.pop_front();
    waiting_.wake_all();
    return piece;
  }

  bool can_advance(const Job& job) const {
    if (job.is_busy || job.is_done || job.output.size() >= queued_blocks) return false;
    if (advances_ < eager_advances && !job.input.empty()) return true;
    return job.has_all_input || job.input_blocks >= 1 || (job.segment && job.segment->is_ready());
  }

  /// Releases the lock while it works.
  void advance(Job& job, Lock& lock) {
    std::vector<Batch> input;
    bool closes = false;
    if (!job.segment || !job.segment->is_ready()) {
      input = std::exchange(job.input, {});
      job.input_blocks = 0;
      closes = job.has_all_input;
      ++advances_;
      waiting_.wake_all();
    }
    job.is_busy = true;
    lock.unlock();

    if (!job.segment) job.segment = std::make_unique<Segment>(spec_, context_);
    add_blocks(*job.segment, input);
    if (closes) job.segment->close();
    std::optional<Batch> output;
    if (job.segment->is_ready()) output = job.segment->evaluate();
    if (job.segment->is_done()) job.segment.reset();

    lock.lock();
    job.is_busy = false;
    job.is_done = !job.segment;
    if (output) job.output.push_back(std::move(*output));
    waiting_.wake_all();
  }

  /// Joins each small batch to a neighbour.
  void add_blocks(Segment& segment, std::span<const Batch> batches) const {
    while (!batches.empty()) {
      size_t count = 1;
      for (size_t rows = batches[0].rows; count < batches.size(); rows += batches[count++].rows) {
        if (2 * std::min(rows, batches[count].rows) >= block_rows_ || rows > block_rows_) break;
      }
      segment.add(concatenate(batches.first(count)));
      batches = batches.subspan(count);
    }
  }

  bool can_read() const {
    if (is_input_done_ || jobs_.size() > context_.lanes() + 1) return false;
    return jobs_.empty() || jobs_.back().input_blocks < queued_blocks;
  }

  /// Returns false if it has to wait.
  bool read(Waker& waker) {
    const auto taken = input_->take(waker);
    if (std::holds_alternative<Blocked>(taken)) return false;
    if (const auto* batch = std::get_if<Batch>(&taken)) {
      const size_t cut = jobs_.empty() ? 0 : rows_of_last_partition(*batch);
      if (cut > 0) enqueue(batch->slice(0, cut));
      if (cut < batch->rows) {
        end_segment();
        jobs_.emplace_back();
        enqueue(batch->slice(cut, batch->rows - cut));
        last_partition_ = key_of(*batch, batch->rows - 1, spec_.partition);
      }
    } else {
      end_segment();
      is_input_done_ = true;
    }
    waiting_.wake_all();
    return true;
  }

  size_t rows_of_last_partition(const Batch& batch) const {
    size_t low = 0;
    for (size_t high = batch.rows; low < high;) {
      const size_t middle = (low + high) / 2;
      if (compare(batch, middle, last_partition_, spec_.partition) == 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void enqueue(Batch batch) {
    jobs_.back().input_blocks += std::max(static_cast<double>(batch.rows) / block_rows_,
                                          static_cast<double>(held_bytes(batch)) / block_bytes_);
    jobs_.back().input.push_back(std::move(batch));
  }

  void end_segment() {
    if (!jobs_.empty()) jobs_.back().has_all_input = true;
  }

  const WindowSpec spec_;
  const std::shared_ptr<BatchStream> input_;
  QueryContext& context_;
  const size_t block_rows_;
  const size_t block_bytes_;

  StepMutex mutex_;
  std::deque<Job> jobs_;
  Key last_partition_;
  bool is_input_done_ = false;
  size_t advances_ = 0;
  uint64_t next_sequence_ = 0;
  WaitList waiting_;
};

}  // namespace

std::shared_ptr<Source> make_window_source(WindowSpec spec, std::shared_ptr<BatchStream> input,
                                           QueryContext& context) {
  return std::make_shared<WindowSource>(std::move(spec), std::move(input), context);
}

}  // namespace riffle
