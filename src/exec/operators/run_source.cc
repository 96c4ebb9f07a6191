#include "exec/operators/run_source.h"

#include <algorithm>
#include <utility>

#include "base/step_mutex.h"
#include "exec/operators/run_cutter.h"
#include "exec/operators/spilled_run.h"

namespace riffle {
namespace {

class RunSource : public Source {
 public:
  RunSource(std::shared_ptr<BatchStream> input, Ordering ordering, RowWindow window,
            std::unique_ptr<RunOperator> op, QueryContext& context)
      : ordering_(std::move(ordering)),
        op_(std::move(op)),
        context_(context),
        unsent_(context.lanes()),
        cutter_(std::move(input), ordering_),
        left_(window) {}

  Pulled pull(size_t lane, Waker& waker) override {
    if (!unsent_[lane].is_last) return emit_block(lane);
    return mutex_.run([&](Lock& lock) { return step(lane, waker, lock); });
  }

 private:
  using Lock = StepMutex::Lock;

  /// The rows of the run that was open when this was made.
  class OpenRun : public Source {
   public:
    explicit OpenRun(RunSource& owner) : owner_(owner) {}

    Pulled pull(size_t /*lane*/, Waker& waker) override {
      return owner_.mutex_.run([&](Lock& lock) -> Pulled {
        auto taken = owner_.cutter_.take_of_open_run(waker);
        if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
        auto* batch = std::get_if<Batch>(&taken);
        if (batch == nullptr) return Exhausted{};
        owner_.pass(batch->rows);
        Piece piece{.batch = std::move(*batch), .sequence = next_sequence_++};
        lock.unlock();
        owner_.checked_runs(piece.batch);
        return piece;
      });
    }

   private:
    RunSource& owner_;
    uint64_t next_sequence_ = 0;
  };

  Pulled step(size_t lane, Waker& waker, Lock& lock) {
    if (!long_run_ && left_.limit == 0) return Exhausted{};
    if (!long_run_ && is_open_run_long()) {
      long_run_ = std::make_shared<NestedBlocking>(std::make_shared<OpenRun>(*this),
                                                   op_->for_long_run(left_), context_.lanes());
      waiting_.wake_all();
    }
    if (long_run_) return pull_long_run(lane, waker, lock);

    auto taken = cutter_.take_whole_runs(waker);
    if (std::holds_alternative<Exhausted>(taken)) return Exhausted{};
    if (const auto* blocked = std::get_if<Blocked>(&taken)) {
      waiting_.add(waker);
      return *blocked;
    }
    auto& parts = std::get<std::vector<Batch>>(taken);
    if (parts.empty()) return Worked{};
    const RowWindow window = left_;
    for (const Batch& part : parts) pass(part.rows);
    if (left_.limit == 0) waiting_.wake_all();
    const uint64_t sequence = next_sequence_++;
    lock.unlock();

    Batch rows = concatenate(std::exchange(parts, {}));
    Neighbours runs = checked_runs(rows);
    if (window.offset >= rows.rows) return Piece{.sequence = sequence};
    unsent_[lane] = {.batch = op_->apply(lane, std::move(rows), std::move(runs), window),
                     .sequence = sequence};
    return emit_block(lane);
  }

  Neighbours checked_runs(const Batch& rows) const {
    Neighbours runs(rows, ordering_);
    if (!runs.is_ordered()) throw_out_of_order();
    return runs;
  }

  bool is_open_run_long() const {
    if (cutter_.open_rows() == 0) return false;
    // A run in which the window ends need not be held, and can give a cut-off at once.
    const bool ends_window = left_.limit && cutter_.open_rows() >= *left_.end();
    return ends_window || cutter_.open_bytes() > slice_bytes(context_) ||
           context_.settings.force_spill;
  }

  /// Moves the window past rows of the input.
  void pass(uint64_t rows) {
    const uint64_t skipped = std::min(left_.offset, rows);
    left_.offset -= skipped;
    if (left_.limit) *left_.limit -= std::min(*left_.limit, rows - skipped);
  }

  Pulled pull_long_run(size_t lane, Waker& waker, Lock& lock) {
    const std::shared_ptr<NestedBlocking> run = long_run_;
    const uint64_t first_sequence = next_sequence_;
    lock.unlock();
    Pulled pulled = run->pull(lane, waker);
    if (auto* piece = std::get_if<Piece>(&pulled)) piece->sequence += first_sequence;
    if (!std::holds_alternative<Exhausted>(pulled)) return pulled;
    lock.lock();
    if (long_run_ == run) {
      next_sequence_ += run->sequences();
      long_run_.reset();
    }
    return Worked{};
  }

  /// The blocks are of equal size, so that a few rows too many do not make one of their own.
  Piece emit_block(size_t lane) {
    Piece& unsent = unsent_[lane];
    const size_t rows = unsent.batch.rows;
    const size_t most = context_.settings.sorted_selection_merge_block_size;
    if (rows <= most) {
      unsent.is_last = true;
      return std::exchange(unsent, {});
    }
    const size_t size = rows / ((rows + most - 1) / most);
    unsent.is_last = false;
    Piece block{
        .batch = unsent.batch.slice(0, size), .sequence = unsent.sequence, .is_last = false};
    unsent.batch = unsent.batch.slice(size, rows - size);
    return block;
  }

  const Ordering ordering_;
  const std::unique_ptr<RunOperator> op_;
  QueryContext& context_;
  /// For each lane, the rest of its output, if `is_last` is false.
  std::vector<Piece> unsent_;

  StepMutex mutex_;
  RunCutter cutter_;
  /// What is left of the window.
  RowWindow left_;
  /// While there is one, it has the cutter and the sequence numbers to itself.
  std::shared_ptr<NestedBlocking> long_run_;
  uint64_t next_sequence_ = 0;
  WaitList waiting_;
};

}  // namespace

std::shared_ptr<Source> make_run_source(std::shared_ptr<BatchStream> input, Ordering ordering,
                                        RowWindow window, std::unique_ptr<RunOperator> op,
                                        QueryContext& context) {
  return std::make_shared<RunSource>(std::move(input), std::move(ordering), window, std::move(op),
                                     context);
}

}  // namespace riffle
