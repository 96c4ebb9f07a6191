#include "exec/operators/limit.h"

#include <algorithm>
#include <utility>

#include "base/step_mutex.h"

namespace riffle {
namespace {

class LimitSource : public Source {
 public:
  LimitSource(std::shared_ptr<Handoff> input, RowWindow window, std::vector<size_t> output)
      : input_(std::move(input)), left_(window), output_(std::move(output)) {}

  Pulled pull(size_t /*lane*/, Waker& waker) override {
    return mutex_.run([&] { return step(waker); });
  }

 private:
  Pulled step(Waker& waker) {
    if (left_.limit == 0) return Exhausted{};
    auto taken = input_->take(waker);
    if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
    const auto* batch = std::get_if<Batch>(&taken);
    if (batch == nullptr) return Exhausted{};

    const size_t skipped = std::min(left_.offset, batch->rows);
    const size_t kept = std::min(batch->rows - skipped, left_.limit.value_or(batch->rows));
    left_.offset -= skipped;
    if (left_.limit) *left_.limit -= kept;
    return Piece{.batch = batch->select(output_).slice(skipped, kept),
                 .sequence = next_sequence_++};
  }

  std::shared_ptr<Handoff> input_;
  StepMutex mutex_;
  RowWindow left_;
  std::vector<size_t> output_;
  uint64_t next_sequence_ = 0;
};

}  // namespace

std::shared_ptr<Source> make_limit_source(std::shared_ptr<Handoff> input, RowWindow window,
                                          std::vector<size_t> output) {
  return std::make_shared<LimitSource>(std::move(input), window, std::move(output));
}

}  // namespace riffle
