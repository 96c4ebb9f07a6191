#include "stages/exchange/inputs.h"

#include <algorithm>
#include <utility>

#include "exec/exchange_layout.h"

namespace riffle {

std::vector<ReadRequest> read_requests(const PlanNode& exchange, uint32_t receiver,
                                       std::span<const OutputHandle> senders) {
  const ExchangeLayout layout(exchange);
  const std::vector<Exchange::Read> reads = exchange.as<Exchange>()->read_by(receiver);
  std::vector<ReadRequest> requests;
  for (const OutputHandle& sender : senders) {
    for (size_t i = 0; i < reads.size(); ++i) {
      if (i == 0 || !layout.ordering.empty()) {
        requests.push_back({.from = sender,
                            .receiver = receiver,
                            .types = layout.types,
                            .ordering = layout.ordering});
      }
      requests.back().reads.push_back(reads[i]);
    }
  }
  return requests;
}

/// Notes a LostOutput, of which an execution keeps only the kind and the message.
class Inputs::Watched : public BatchStream {
 public:
  Watched(Inputs& inputs, std::shared_ptr<BatchStream> rows)
      : inputs_(inputs), rows_(std::move(rows)) {}

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) override {
    try {
      return rows_->take(waker);
    } catch (const LostOutput& loss) {
      const std::scoped_lock lock(inputs_.mutex_);
      inputs_.losses_.push_back(loss);
      throw;
    }
  }

 private:
  Inputs& inputs_;
  const std::shared_ptr<BatchStream> rows_;
};

std::vector<std::shared_ptr<BatchStream>> Inputs::open(const PlanNode& exchange) {
  const Exchange& step = *exchange.as<Exchange>();
  opened_.insert(step.stage);
  const auto input = std::ranges::find(task_.inputs, step.stage, &TaskSpec::Input::stage);
  if (input == task_.inputs.end()) {
    if (step.tasks == 0) return {};
    throw internal_error("a task was not told who sends the rows of stage {}", step.stage);
  }
  std::vector<std::shared_ptr<BatchStream>> streams;
  for (const ReadRequest& request : read_requests(exchange, task_.index, input->senders)) {
    streams.push_back(std::make_shared<Watched>(*this, reader_.read(request)));
  }
  return streams;
}

void Inputs::decline(const PlanNode& exchange) {
  const Exchange& step = *exchange.as<Exchange>();
  if (!step.is_materialized && !opened_.contains(step.stage)) open(exchange).clear();
}

std::optional<OutputHandle> Inputs::lost_by(const Error& error) {
  const std::scoped_lock lock(mutex_);
  for (const LostOutput& loss : losses_) {
    if (std::string_view(loss.what()) == error.what()) return loss.output();
  }
  return std::nullopt;
}

}  // namespace riffle
