#include <optional>

#include "exec/window/calculation.h"
#include "exec/window/frame_folder.h"

namespace riffle {
namespace {

/// Gives a folder the frames of a block, and each run of equal frames only once.
class FramedAggregate : public Calculation {
 public:
  FramedAggregate(const WindowCall& call, std::span<const OrderKey> order, QueryContext& context)
      : call_(call.call), frames_(call.frame, order, context) {
    const Motion motion = frames_.motion();
    const bool streams = motion.is_forward && !call_.function->keeps_rows && !call_.is_distinct &&
                         call_.order.empty();
    folder_ = (streams ? make_streaming_folder : make_holding_folder)(call_, motion, context);
    if (call_.filter) kept_.emplace(motion, context);
  }

  Needs needs() const override {
    Needs needs = frames_.needs();
    needs.add(folder_->needs());
    return needs;
  }

  void add(const Block& block) override {
    frames_.add(block);
    if (!kept_) {
      folder_->add(block, nullptr);
      return;
    }
    const RowList rows = true_rows(block.column(call_.filter));
    kept_->add(block, rows);
    folder_->add(block, &rows);
  }

  Column evaluate(const Block& block, const Places& places) override {
    Extents extents = frames_.of(block, places);
    if (kept_) kept_->renumber(extents);
    std::vector<Frame> frames(block.size());
    const RowList frame_of_row(block.size());
    uint32_t last = 0;
    frames[0] = {.begin = extents.begin[0], .end = extents.end[0]};
    for (size_t row = 0; row < block.size(); ++row) {
      const Frame frame{.begin = extents.begin[row], .end = extents.end[row]};
      last += frame == frames[last] ? 0 : 1;
      frames[last] = frame;
      frame_of_row[row] = last;
    }
    frames.resize(last + 1);
    if (last == 0 && frames[0] == last_frame_) return Column::repeated(last_result_, block.size());

    Column results = folder_->fold(frames);
    last_frame_ = frames.back();
    last_result_ = results.slice(last, 1);
    return frames.size() == block.size() ? std::move(results) : take(results, frame_of_row);
  }

 private:
  const AggregateCall& call_;
  Frames frames_;
  std::optional<KeptRows> kept_;
  std::unique_ptr<FrameFolder> folder_;
  std::optional<Frame> last_frame_;
  Column last_result_;
};

}  // namespace

Batch kept_operands(const Block& block, const Exprs& operands, const RowList* kept) {
  Batch values{.rows = block.size()};
  for (const ExprPtr& operand : operands) values.columns.push_back(block.column(operand));
  return kept != nullptr ? take(values, *kept) : values;
}

std::unique_ptr<Calculation> make_framed_aggregate(const WindowCall& call,
                                                   std::span<const OrderKey> order,
                                                   QueryContext& context) {
  return std::make_unique<FramedAggregate>(call, order, context);
}

}  // namespace riffle
