#include "stages/exchange/sender.h"

#include <algorithm>
#include <utility>

#include "base/faults.h"
#include "exec/exchange_layout.h"
#include "exec/layout.h"
#include "exec/operators/handoff.h"
#include "exec/operators/splitter.h"
#include "stages/exchange/router.h"

namespace riffle {
namespace {

Exprs over_input(const PlanNode& node, Exprs exprs) {
  const Layout input(node.inputs[0]->output);
  for (ExprPtr& expr : exprs) expr = input.resolve(expr);
  return exprs;
}

/// For a caller that comes back of its own accord.
Waker& nobody() {
  static struct : Waker {
    void wake() override {}
  } waker;
  return waker;
}

}  // namespace

Sender::Sender(const PlanNode& exchange, std::shared_ptr<Store> store, QueryContext& context,
               std::vector<PartitionSize>& sizes)
    : exchange_(*exchange.as<Exchange>()),
      store_(std::move(store)),
      limits_(exchange_, context),
      columns_(over_input(exchange, ExchangeLayout(exchange).exprs), context.lanes()),
      keys_(over_input(exchange, routing_keys(exchange_)), context.lanes()),
      sizes_(sizes) {
  sizes_.resize(exchange_.partitions);
  if (keeps_order(exchange_)) in_order_.emplace(context.lanes(), 0, queue_bytes(context));
}

bool Sender::has_room(size_t lane, Waker& waker) {
  return (!in_order_ || in_order_->has_room(lane, waker)) && store_->has_room(waker);
}

bool Sender::is_drained(Waker& waker) {
  return (!in_order_ || in_order_->is_drained(waker)) && store_->is_drained(waker);
}

void Sender::accept(size_t lane, Piece piece) {
  Divided divided = divide(lane, std::exchange(piece.batch, {}));
  if (!in_order_) return send(std::move(divided));

  size_t bytes = 0;
  for (const Addressed& part : divided) bytes += part.block.bytes;
  in_order_->put(lane, piece, bytes > 0 ? std::optional(std::move(divided)) : std::nullopt, bytes);
  sending_.run([&] {
    while (true) {
      auto taken = in_order_->take(nobody());
      auto* next = std::get_if<Divided>(&taken);
      if (next == nullptr) return;
      send(std::move(*next));
    }
  });
}

Sender::Divided Sender::divide(size_t lane, const Batch& input) {
  Divided divided;
  if (input.rows == 0) return divided;
  const Batch rows = columns_.evaluate(lane, input);
  if (exchange_.partitions == 1) {
    cut(0, rows, divided);
    return divided;
  }
  const std::vector<RowList> routed = route(exchange_, keys_.evaluate(lane, input).columns);
  for (uint32_t partition = 0; partition < routed.size(); ++partition) {
    const RowList& own = routed[partition];
    if (!own.empty()) cut(partition, own.size() == rows.rows ? rows : take(rows, own), divided);
  }
  return divided;
}

void Sender::cut(uint32_t partition, const Batch& rows, Divided& divided) {
  const size_t bytes = written_bytes(rows);
  {
    const std::scoped_lock lock(sizes_mutex_);
    sizes_[partition].rows += rows.rows;
    sizes_[partition].bytes += bytes;
  }
  const size_t blocks =
      std::min(rows.rows, 1 + std::max((rows.rows - 1) / limits_.rows, bytes / limits_.bytes));
  for (size_t i = 0; i < blocks; ++i) {
    const size_t begin = rows.rows * i / blocks;
    const size_t size = rows.rows * (i + 1) / blocks - begin;
    ExchangeBlock block{.batch = compact(rows.slice(begin, size)), .rows = size};
    block.bytes = sizeof(ExchangeBlock) + std::max(held_bytes(block.batch), bytes / blocks);
    divided.push_back({.partition = partition, .block = std::move(block)});
  }
}

void Sender::send(Divided divided) {
  for (Addressed& part : divided) {
    if (must_fail(Operation::ExchangeSend)) throw Error(ErrorKind::Transient, "a send failed");
    store_->put(part.partition, std::move(part.block));
  }
}

}  // namespace riffle
