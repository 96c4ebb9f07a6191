#include <utility>

#include "exec/compile/compiler.h"
#include "exec/operators/receive.h"
#include "exec/operators/stream_merge.h"
#include "exec/positions.h"

namespace riffle {

Compiler::Compiler(QueryContext& context, Profile& profile, StageLinks& links)
    : context_(context),
      profile_(profile),
      links_(&links),
      shared_cut_offs_(links.cut_offs()),
      cut_offs_(shared_cut_offs_) {}

std::vector<Pipeline> Compiler::compile(std::shared_ptr<BatchStream> rows, const PlanNode& root,
                                        const Profiled<Sink>& result) {
  return finish(
      Pipeline::from({make_in_turn_receiver({std::move(rows)}), &profile_.add("receive", root)}),
      root, result);
}

std::vector<Pipeline> Compiler::compile_stage(const PlanNode& root, const Profiled<Sink>& sender) {
  run_into(*root.inputs[0], sender,
           keeps_order(*root.as<Exchange>()) ? PieceOrder::Kept : PieceOrder::Free);
  return std::move(pipelines_);
}

Pipeline Compiler::open(const Exchange& exchange, const PlanNode& node, PieceOrder /*order*/) {
  if (links_ == nullptr || !node.inputs.empty()) {
    throw internal_error("the plan was not cut into stages at stage {}", exchange.stage);
  }
  std::vector<std::shared_ptr<BatchStream>> streams = links_->open(node);
  if (exchange.order.empty()) {
    const auto make = exchange.is_in_turn ? make_in_turn_receiver : make_unordered_receiver;
    return Pipeline::from({make(std::move(streams)), &profile_.add("receive", node)});
  }

  const Settings& settings = context_.settings;
  const ExchangeLayout layout(node);
  std::vector<size_t> output = first_positions(node.output.size());
  OperatorProfile& profile =
      profile_.add(settings.streaming_sorted_mailbox_receive ? "merge" : "sort", node);
  profile.details.set({"receive", profile.type});
  return Pipeline::from(
      {settings.streaming_sorted_mailbox_receive
           ? make_stream_merge(streams, layout.ordering, std::move(output),
                               settings.streaming_sorted_mailbox_receive_block_size, context_)
           : make_sorting_receiver(std::move(streams), layout, std::move(output), context_),
       &profile});
}

}  // namespace riffle
