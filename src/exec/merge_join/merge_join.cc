#include "exec/merge_join/merge_join.h"

#include <utility>

#include "base/step_mutex.h"
#include "columns/row_sort.h"
#include "exec/merge_join/slice_join.h"
#include "exec/operators/projector.h"

namespace riffle {
namespace {

class CheckedInput : public Transform {
 public:
  CheckedInput(Exprs exprs, Ordering ordering, size_t lanes)
      : projector_(std::move(exprs), lanes), ordering_(std::move(ordering)) {}

  Batch apply(size_t lane, Batch batch) override {
    batch = projector_.evaluate(lane, batch);
    if (!is_ordered(batch, ordering_)) throw_out_of_order();
    return batch;
  }

 private:
  Projector projector_;
  Ordering ordering_;
};

/// `keeps_unmatched` says whether the side's rows are of use without a match.
OrderedInput ordered(const MergeInput& input, const Ordering& ordering, bool keeps_unmatched,
                     const MergeSpec& spec) {
  const bool may_skip = !keeps_unmatched && spec.equal_keys() > 0;
  const bool leads_strictly = !spec.strict_keys.empty() && spec.strict_keys[0] == 0;
  return {input.rows, may_skip ? input.skip : nullptr, ordering,
          !keeps_unmatched && leads_strictly && !ordering[0].direction.nulls_first};
}

class MergeJoin : public Source {
 public:
  MergeJoin(MergeSpec spec, const MergeInput& left, const MergeInput& right, QueryContext& context)
      : spec_(std::move(spec)),
        context_(context),
        lanes_(context.lanes()),
        slicer_(spec_, ordered(left, spec_.left_order, spec_.join.keeps_unmatched_left(), spec_),
                ordered(right, spec_.right_order, spec_.join.keeps_unmatched_right(), spec_),
                context) {}

  Pulled pull(size_t lane, Waker& waker) override {
    Lane& own = lanes_[lane];
    if (own.join) return emit(own);
    const Slicer::Step step = mutex_.run([&] {
      Slicer::Step next = slicer_.next(waker);
      if (std::holds_alternative<Slice>(next)) own.sequence = next_sequence_++;
      return next;
    });
    if (const auto* blocked = std::get_if<Blocked>(&step)) return *blocked;
    if (std::holds_alternative<Worked>(step)) return Worked{};
    if (std::holds_alternative<Exhausted>(step)) return Exhausted{};

    const auto& slice = std::get<Slice>(step);
    if (!own.prober) own.prober = std::make_unique<Prober>(spec_.join, context_.stop);
    own.has_long_key = slice.long_key != nullptr;
    own.join = make_slice_join(slice, spec_, *own.prober, context_);
    return emit(own);
  }

 private:
  struct Lane {
    std::unique_ptr<Prober> prober;
    /// Null between slices.
    std::unique_ptr<SliceJoin> join;
    uint64_t sequence = 0;
    bool has_long_key = false;
  };

  Piece emit(Lane& lane) {
    Piece piece{
        .batch = lane.join->next(), .sequence = lane.sequence, .is_last = !lane.join->has_more()};
    if (!piece.is_last) return piece;
    lane.join.reset();
    if (lane.has_long_key) mutex_.run([&] { slicer_.release_long_key(); });
    return piece;
  }

  const MergeSpec spec_;
  QueryContext& context_;
  std::vector<Lane> lanes_;

  StepMutex mutex_;
  Slicer slicer_;
  uint64_t next_sequence_ = 0;
};

}  // namespace

std::shared_ptr<Transform> make_merge_input(const MergeSpec& spec, size_t side, size_t lanes) {
  return side == spec.left_side()
             ? std::make_shared<CheckedInput>(spec.join.left, spec.left_order, lanes)
             : std::make_shared<CheckedInput>(spec.join.right, spec.right_order, lanes);
}

std::shared_ptr<Source> make_merge_join(MergeSpec spec, const std::array<MergeInput, 2>& sides,
                                        QueryContext& context) {
  const size_t left = spec.left_side();
  return std::make_shared<MergeJoin>(std::move(spec), sides[left], sides[1 - left], context);
}

}  // namespace riffle
