#include "exec/operators/sorted_source.h"

#include <atomic>
#include <utility>

#include "exec/operators/sort.h"

namespace riffle {
namespace {

class SortedSource : public Source {
 public:
  SortedSource(std::shared_ptr<Source> input, Exprs carried, const Ordering& ordering,
               std::vector<size_t> output, QueryContext& context)
      : input_(std::move(input)),
        merge_(std::make_shared<Frontier>(ordering, std::move(output),
                                          std::make_shared<CutOff>(ordering), context)),
        sorter_(std::move(carried), ordering, {}, merge_, context),
        phases_(context.lanes(), Phase::Sorting),
        sorting_lanes_(context.lanes()) {}

  Pulled pull(size_t lane, Waker& waker) override {
    if (phases_[lane] == Phase::Merging) return merge_->pull(lane, waker);
    Pulled pulled = input_->pull(lane, waker);
    if (std::holds_alternative<Blocked>(pulled)) return pulled;
    if (auto* piece = std::get_if<Piece>(&pulled)) sorter_.accept(lane, std::move(*piece));
    if (std::holds_alternative<Exhausted>(pulled)) {
      phases_[lane] = Phase::Merging;
      sorter_.end_lane(lane);
      if (--sorting_lanes_ == 0) sorter_.end();
    }
    return Worked{};
  }

 private:
  enum class Phase : uint8_t { Sorting, Merging };

  std::shared_ptr<Source> input_;
  std::shared_ptr<Frontier> merge_;
  Sorter sorter_;
  std::vector<Phase> phases_;
  std::atomic<size_t> sorting_lanes_;
};

}  // namespace

std::shared_ptr<Source> make_sorted_source(std::shared_ptr<Source> input, Exprs carried,
                                           const Ordering& ordering, std::vector<size_t> output,
                                           QueryContext& context) {
  return std::make_shared<SortedSource>(std::move(input), std::move(carried), ordering,
                                        std::move(output), context);
}

}  // namespace riffle
