#include <algorithm>
#include <optional>
#include <utility>

#include "exec/window/frame_folder.h"
#include "exec/window/partial_tree.h"

namespace riffle {
namespace {

/// A frame is a head, the totals of the batches that it covers whole, and a tail. One reader
/// follows the heads and another the tails.
///
///     batches  |        |        |        |        |
///     frame        [head|  total |  total |tail)
class StreamingFolder : public FrameFolder {
 public:
  StreamingFolder(const AggregateCall& call, Motion motion, QueryContext& context)
      : call_(call),
        motion_(motion),
        heads_{.rows = RowQueue(context)},
        tails_{.rows = RowQueue(context)},
        totals_(*call.function) {}

  void add(const Block& block, const RowList* kept) override {
    const Batch args = kept_operands(block, call_.args, kept);
    if (block.first == 0 || !motion_.is_anchored) heads_.rows.add(args);
    tails_.rows.add(args);
  }

  Column fold(std::span<const Frame> frames) override {
    const auto states = fresh_states(*call_.function, frames.size());
    add_tails(*states, add_heads(*states, frames));
    return states->results(RowList::identity(frames.size()));
  }

 private:
  struct Reader {
    RowQueue rows;
    /// Over the batch that `rows` holds, once it has been needed.
    std::optional<PartialTree> tree;
  };

  /// What is left of a frame after its head. It begins where a batch does.
  struct Rest {
    Frame frame;
    uint32_t group = 0;
  };

  /// Returns what is left.
  std::vector<Rest> add_heads(AggregateStates& states, std::span<const Frame> frames) {
    std::vector<Rest> rests;
    const RowQueue::Held& held = heads_.rows.held();
    for (uint32_t group = 0; group < frames.size(); ++group) {
      Frame frame = frames[group];
      if (frame.empty()) continue;
      if (frame.begin < heads_.rows.size()) {
        if (frame.begin >= held.end()) {
          flush(states, heads_);
          heads_.rows.seek(frame.begin);
          heads_.tree.reset();
        }
        note(held, {.begin = frame.begin, .end = std::min(frame.end, held.end())}, group);
        frame.begin = held.end();
      }
      if (!frame.empty()) rests.push_back({.frame = frame, .group = group});
    }
    flush(states, heads_);
    return rests;
  }

  void add_tails(AggregateStates& states, std::span<const Rest> rests) {
    const RowQueue::Held& held = tails_.rows.held();
    while (!rests.empty()) {
      const Frame first = rests[0].frame;
      while (first.end > held.end()) pass_tail_batch();
      std::vector<uint32_t> groups;
      for (const Rest& rest : rests) {
        if (rest.frame.begin != first.begin || rest.frame.end > held.end()) break;
        groups.push_back(rest.group);
        note(held, {.begin = held.first, .end = rest.frame.end}, rest.group);
      }
      if (first.begin < held.first) {
        const size_t from = std::ranges::lower_bound(passed_, first.begin) - passed_.begin();
        const std::vector<uint32_t> copies(groups.size());
        states.merge(take(totals_.total(from, passed_.size()), copies), groups.data());
      }
      flush(states, tails_);
      rests = rests.subspan(groups.size());
    }
  }

  void pass_tail_batch() {
    const RowQueue::Held& held = tails_.rows.held();
    if (held.batch.rows > 0) {
      passed_.push_back(held.first);
      totals_.add(held.batch);
    }
    tails_.rows.seek(held.end());
    tails_.tree.reset();
  }

  void note(const RowQueue::Held& held, Frame part, uint32_t group) {
    shares_.push_back({.begin = static_cast<uint32_t>(part.begin - held.first),
                       .end = static_cast<uint32_t>(part.end - held.first),
                       .group = group});
  }

  void flush(AggregateStates& states, Reader& reader) {
    if (shares_.empty()) return;
    if (!reader.tree) reader.tree.emplace(*call_.function, reader.rows.held().batch);
    reader.tree->add_to(states, shares_);
    shares_.clear();
  }

  const AggregateCall& call_;
  Motion motion_;
  Reader heads_;
  Reader tails_;
  /// Of the batches that the tails have passed, and the positions at which these begin.
  BatchTotals totals_;
  Positions passed_;
  std::vector<Share> shares_;
};

}  // namespace

std::unique_ptr<FrameFolder> make_streaming_folder(const AggregateCall& call, Motion motion,
                                                   QueryContext& context) {
  return std::make_unique<StreamingFolder>(call, motion, context);
}

}  // namespace riffle
