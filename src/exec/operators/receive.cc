#include "exec/operators/receive.h"

#include <atomic>
#include <numeric>
#include <utility>

#include "base/step_mutex.h"
#include "exec/operators/sorted_source.h"
#include "exec/positions.h"

namespace riffle {
namespace {

using Streams = std::vector<std::shared_ptr<BatchStream>>;

class UnorderedReceiver : public Source {
 public:
  explicit UnorderedReceiver(Streams streams)
      : streams_(std::move(streams)), has_ended_(streams_.size()) {}

  Pulled pull(size_t /*lane*/, Waker& waker) override {
    bool is_blocked = false;
    const size_t first = next_stream_++;
    for (size_t step = 0; step < streams_.size(); ++step) {
      const size_t index = (first + step) % streams_.size();
      if (has_ended_[index]) continue;
      auto taken = streams_[index]->take(waker);
      if (auto* batch = std::get_if<Batch>(&taken)) {
        next_stream_ += step;
        return Piece{.batch = std::move(*batch), .sequence = next_sequence_++};
      }
      if (std::holds_alternative<Blocked>(taken)) {
        is_blocked = true;
      } else {
        has_ended_[index] = true;
      }
    }
    if (is_blocked) return Blocked{Wait::Input};
    return Exhausted{};
  }

 private:
  const Streams streams_;
  std::vector<std::atomic<bool>> has_ended_;
  std::atomic<size_t> next_stream_ = 0;
  std::atomic<uint64_t> next_sequence_ = 0;
};

class InTurnReceiver : public Source {
 public:
  explicit InTurnReceiver(Streams streams) : streams_(std::move(streams)) {}

  Pulled pull(size_t /*lane*/, Waker& waker) override {
    return mutex_.run([&]() -> Pulled {
      for (; turn_ < streams_.size(); ++turn_) {
        auto taken = streams_[turn_]->take(waker);
        if (const auto* blocked = std::get_if<Blocked>(&taken)) return *blocked;
        if (auto* batch = std::get_if<Batch>(&taken)) {
          return Piece{.batch = std::move(*batch), .sequence = next_sequence_++};
        }
      }
      return Exhausted{};
    });
  }

 private:
  const Streams streams_;
  StepMutex mutex_;
  size_t turn_ = 0;
  uint64_t next_sequence_ = 0;
};

/// Adds a column that counts the rows.
class NumberedStream : public BatchStream {
 public:
  NumberedStream(std::shared_ptr<BatchStream> rows, uint64_t first)
      : rows_(std::move(rows)), next_(first) {}

  std::variant<Batch, Blocked, Exhausted> take(Waker& waker) override {
    return mutex_.run([&] {
      auto taken = rows_->take(waker);
      if (auto* batch = std::get_if<Batch>(&taken)) {
        const Buffer numbers = Buffer::of<uint64_t>(batch->rows);
        std::iota(numbers.data<uint64_t>(), numbers.data<uint64_t>() + batch->rows, next_);
        next_ += batch->rows;
        batch->columns.push_back(Column::flat(TypeId::UInt64, batch->rows, numbers));
      }
      return taken;
    });
  }

 private:
  const std::shared_ptr<BatchStream> rows_;
  StepMutex mutex_;
  uint64_t next_;
};

}  // namespace

std::shared_ptr<Source> make_unordered_receiver(Streams streams) {
  return std::make_shared<UnorderedReceiver>(std::move(streams));
}

std::shared_ptr<Source> make_in_turn_receiver(Streams streams) {
  return std::make_shared<InTurnReceiver>(std::move(streams));
}

std::shared_ptr<Source> make_sorting_receiver(Streams streams, const ExchangeLayout& layout,
                                              std::vector<size_t> output, QueryContext& context) {
  constexpr int row_number_bits = 44;
  for (size_t i = 0; i < streams.size(); ++i) {
    streams[i] = std::make_shared<NumberedStream>(streams[i], uint64_t{i} << row_number_bits);
  }
  Exprs carried;
  for (const Type& type : layout.types) carried.push_back(column_at(carried.size(), type));
  Ordering ordering = layout.ordering;
  ordering.push_back({.column = carried.size()});
  carried.push_back(column_at(carried.size(), TypeId::UInt64));
  return make_sorted_source(make_unordered_receiver(std::move(streams)), std::move(carried),
                            ordering, std::move(output), context);
}

}  // namespace riffle
