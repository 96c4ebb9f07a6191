#include "exec/operators/stream_merge.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "base/step_mutex.h"
#include "columns/neighbours.h"
#include "exec/operators/merge_slices.h"
#include "exec/operators/open_runs.h"
#include "exec/operators/run_cutter.h"
#include "exec/operators/spilled_run.h"
#include "exec/positions.h"

namespace riffle {
namespace {

/// Works in rounds. It reads a slice's worth of batches, or as many as have come; releases the rows
/// that no input can still precede; and hands those to the lanes, a slice of the key space each.
class StreamMerge : public Source {
 public:
  StreamMerge(const std::vector<std::shared_ptr<BatchStream>>& inputs, Ordering ordering,
              std::vector<size_t> output, size_t block_rows, QueryContext& context)
      : ordering_(std::move(ordering)),
        block_rows_(block_rows),
        context_(context),
        slices_(std::move(output), block_rows, context.lanes()),
        live_(first_positions(inputs.size())) {
    for (const auto& stream : inputs) inputs_.push_back({.stream = stream});
  }

  Pulled pull(size_t lane, Waker& waker) override {
    if (slices_.has_more(lane)) return slices_.next(lane);
    return mutex_.run([&](Lock& lock) { return step(lane, waker, lock); });
  }

 private:
  using Lock = StepMutex::Lock;

  struct Input {
    std::shared_ptr<BatchStream> stream;
    /// Of the last row that it gave. Empty before the first.
    Key last_key;
    /// A run is missing while a lane checks it.
    std::deque<std::optional<SortedRun>> held;
  };

  Pulled step(size_t lane, Waker& waker, Lock& lock) {
    if (released_.rows() > 0) return emit_slice(lane, lock);
    Wait reason = Wait::Sibling;
    if (!live_.empty() && !(can_release() && round_rows_ >= wanted_rows_)) {
      const std::optional<Blocked> blocked = read(waker, lock);
      if (!blocked) return Worked{};
      reason = blocked->reason;
    }
    if (unchecked_ == 0 && can_release()) {
      release();
      return Worked{};
    }
    if (live_.empty() && !has_news_) return Exhausted{};
    waiting_.add(waker);
    return Blocked{reason};
  }

  /// The order of the heap `live_`.
  auto is_further_on() const {
    return [this](size_t a, size_t b) {
      const Key& a_key = inputs_[a].last_key;
      const Key& b_key = inputs_[b].last_key;
      if (starts_before(b_key, a_key, ordering_)) return true;
      return a > b && !starts_before(a_key, b_key, ordering_);
    };
  }

  bool can_release() const {
    return has_news_ && (live_.empty() || !inputs_[live_.front()].last_key.empty());
  }

  /// Releases the lock while it checks the batch.
  std::optional<Blocked> read(Waker& waker, Lock& lock) {
    Input& input = inputs_[live_.front()];
    auto taken = input.stream->take(waker);
    if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
    has_news_ = true;
    std::ranges::pop_heap(live_, is_further_on());
    auto* batch = std::get_if<Batch>(&taken);
    if (batch == nullptr) {
      live_.pop_back();
      return std::nullopt;
    }
    const bool follows = compare(*batch, 0, input.last_key, ordering_) >= 0;
    input.last_key = key_of(*batch, batch->rows - 1, ordering_);
    std::ranges::push_heap(live_, is_further_on());
    round_rows_ += batch->rows;
    read_rows_ += batch->rows;
    read_bytes_ += std::max(held_bytes(*batch), batch->rows * sizeof(uint64_t));
    std::optional<SortedRun>& run = input.held.emplace_back();

    ++unchecked_;
    lock.unlock();
    run = SortedRun::check(std::move(*batch), ordering_);
    if (!run || !follows) throw_out_of_order();
    lock.lock();
    --unchecked_;
    return std::nullopt;
  }

  /// How many rows of a run of the input at `index` precede all that is still to come.
  size_t count_final(const SortedRun& run, size_t index) const {
    if (live_.empty() || index == live_.front()) return run.size();
    return count_before(run.rows(), inputs_[live_.front()].last_key, ordering_,
                        index < live_.front() ? Ties::Included : Ties::Excluded);
  }

  /// In the order of the inputs, which the slices and their merges keep for ties.
  void release() {
    for (size_t index = 0; index < inputs_.size(); ++index) {
      for (auto& held = inputs_[index].held; !held.empty(); held.pop_front()) {
        SortedRun& run = held.front().value();
        const size_t count = count_final(run, index);
        if (count > 0) released_.add(run.slice(0, count));
        if (count == run.size()) continue;
        if (count > 0) run = run.slice(count, run.size() - count);
        break;
      }
    }
    wanted_rows_ = std::min(emitted_rows_ / 2, largest_slice());
    round_rows_ = 0;
    has_news_ = false;
    waiting_.wake_all();
  }

  size_t largest_slice() const {
    return 1 + slice_bytes(context_) / (1 + read_bytes_ / std::max<size_t>(read_rows_, 1));
  }

  Piece emit_slice(size_t lane, Lock& lock) {
    // The first slices are small, since a LIMIT may need no more.
    const size_t most = std::min(std::max(block_rows_, 2 * emitted_rows_), 2 * largest_slice());
    std::vector<SortedRun> runs = released_.take_best(most - most / 2, most);
    for (const SortedRun& run : runs) emitted_rows_ += run.size();
    const uint64_t sequence = next_sequence_++;
    lock.unlock();
    return slices_.start(lane, std::move(runs), sequence);
  }

  const Ordering ordering_;
  const size_t block_rows_;
  QueryContext& context_;
  MergeSlices slices_;

  StepMutex mutex_;
  std::vector<Input> inputs_;
  /// The inputs that have not ended: a heap, with the one that is furthest behind first.
  std::vector<size_t> live_;
  size_t unchecked_ = 0;
  /// Whether an input has given a batch or ended since the last release.
  bool has_news_ = false;
  /// The rows that this round has read, and how many are worth a release, which visits every input.
  size_t round_rows_ = 0;
  size_t wanted_rows_ = 0;
  OpenRuns released_;
  size_t read_rows_ = 0;
  size_t read_bytes_ = 0;
  size_t emitted_rows_ = 0;
  uint64_t next_sequence_ = 0;
  WaitList waiting_;
};

}  // namespace

std::shared_ptr<Source> make_stream_merge(const std::vector<std::shared_ptr<BatchStream>>& inputs,
                                          Ordering ordering, std::vector<size_t> output,
                                          size_t block_rows, QueryContext& context) {
  return std::make_shared<StreamMerge>(inputs, std::move(ordering), std::move(output), block_rows,
                                       context);
}

}  // namespace riffle
