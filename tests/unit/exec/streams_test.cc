#include <gmock/gmock.h>

#include <deque>

#include "columns/row_sort.h"
#include "exec/operators/sorts.h"
#include "exec/operators/stream_merge.h"
#include "exec/positions.h"
#include "unit/columns/random_rows.h"

namespace riffle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct IdleWaker : Waker {
  void wake() override {}
};

/// Once its batches are taken, it blocks unless it `ends`.
struct Listed : BatchStream {
  std::variant<Batch, Blocked, Exhausted> take(Waker& /*waker*/) override {
    if (batches.empty() && ends) return Exhausted{};
    if (batches.empty()) return Blocked{Wait::Input};
    Batch first = batches.front();
    batches.pop_front();
    return first;
  }

  std::deque<Batch> batches;
  bool ends = true;
};

std::shared_ptr<Listed> in_batches(const Batch& rows, size_t size) {
  auto stream = std::make_shared<Listed>();
  for (size_t begin = 0; begin < rows.rows; begin += size) {
    stream->batches.push_back(rows.slice(begin, std::min(size, rows.rows - begin)));
  }
  return stream;
}

/// A stream that has not ended, of rows whose two columns are a number's tens and the number.
std::shared_ptr<Listed> unfinished(const std::vector<int64_t>& numbers, size_t batch_rows) {
  const Buffer tens = Buffer::of<int64_t>(numbers.size());
  const Buffer whole = Buffer::of<int64_t>(numbers.size());
  std::ranges::transform(numbers, tens.data<int64_t>(), [](int64_t n) { return n / 10; });
  std::ranges::copy(numbers, whole.data<int64_t>());
  auto stream = in_batches({.columns = {Column::flat(TypeId::Int64, numbers.size(), tens),
                                        Column::flat(TypeId::Int64, numbers.size(), whole)},
                            .rows = numbers.size()},
                           batch_rows);
  stream->ends = false;
  return stream;
}

class Streams : public testing::Test {
 protected:
  /// The last column of all that the source can give for now.
  static std::vector<int64_t> drain(Source& source) {
    IdleWaker waker;
    std::vector<int64_t> numbers;
    while (true) {
      const Pulled pulled = source.pull(0, waker);
      if (const auto* piece = std::get_if<Piece>(&pulled)) {
        if (piece->batch.rows == 0) continue;
        std::ranges::copy(numbers_of(piece->batch), std::back_inserter(numbers));
      } else if (!std::holds_alternative<Worked>(pulled)) {
        return numbers;
      }
    }
  }

  std::shared_ptr<Source> merge_by_tens(const std::vector<std::shared_ptr<BatchStream>>& inputs) {
    return make_stream_merge(inputs, {{0}}, {1}, 100, context_);
  }

  std::shared_ptr<Source> sort_within_tens(std::shared_ptr<BatchStream> input, RowWindow window) {
    return make_presorted_sort(
        std::move(input), 1,
        {.carried = {column_at(0, TypeId::Int64), column_at(1, TypeId::Int64)},
         .ordering = by_both_,
         .output = {1},
         .window = window,
         .cut_off = cut_off_},
        context_);
  }

  QueryContext context_{{}, std::make_shared<MemoryBudget>(Settings().memory_limit)};
  Ordering by_both_ = {{0}, {1}};
  std::shared_ptr<CutOff> cut_off_ = std::make_shared<CutOff>(by_both_);
};

TEST_F(Streams, MergeIsAStableSortOfItsInputsEndToEnd) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    RandomRows random(seed);
    const Batch table = random.table(600);
    const Ordering ordering = random.ordering(table);
    const size_t share = seed % 2 == 0 ? 200 : 3;
    std::vector<std::shared_ptr<BatchStream>> inputs = {std::make_shared<Listed>()};
    for (size_t begin = 0; begin < table.rows; begin += share) {
      const Batch part = table.slice(begin, share);
      inputs.push_back(in_batches(take(part, sorted_rows(part, ordering, share)), 1 + seed % 23));
    }
    const auto merge = make_stream_merge(inputs, ordering, {table.columns.size() - 1}, 7, context_);
    EXPECT_EQ(drain(*merge), expected_order(table, ordering));
  }
}

TEST_F(Streams, MergeKeepsTiesInOrderWhereLongInputsOnlyTouch) {
  std::vector<int64_t> later(3000, 21);
  later[0] = 11;
  std::vector<int64_t> earlier(3000, 2);
  earlier.back() = 12;
  const auto first = unfinished(later, 3000);
  const auto numbers = drain(*merge_by_tens({first, unfinished(earlier, 3000)}));
  ASSERT_EQ(numbers.size(), 3001U);
  EXPECT_THAT(std::span(numbers).last(3), ElementsAre(2, 11, 12));
}

TEST_F(Streams, MergeGivesAllThatIsFinalAndReadsOnlyTheInputThatIsBehind) {
  const auto first = unfinished({11, 31, 51, 61}, 3);
  const auto second = unfinished({22, 32}, 2);
  const auto merge = merge_by_tens({first, second, unfinished({13, 33}, 2)});
  EXPECT_THAT(drain(*merge), ElementsAre(11, 13, 22, 31, 32));
  EXPECT_EQ(first->batches.size(), 1U);
  second->ends = true;
  EXPECT_THAT(drain(*merge), ElementsAre(33));
}

TEST_F(Streams, SortGivesEachRunOnceTheNextHasBegun) {
  const auto input = unfinished({12, 11, 25, 24, 23, 22, 31}, 2);
  const auto sort = sort_within_tens(input, {.offset = 1});
  EXPECT_THAT(drain(*sort), ElementsAre(12, 22, 23, 24, 25));
  input->ends = true;
  EXPECT_THAT(drain(*sort), ElementsAre(31));
}

TEST_F(Streams, SortPublishesACutOffBeforeTheLastRunHasEnded) {
  const auto sort = sort_within_tens(unfinished({11, 25, 24, 23, 29}, 2), {.limit = 3});
  EXPECT_THAT(drain(*sort), ElementsAre(11));
  ASSERT_NE(cut_off_->key(), nullptr);
  EXPECT_EQ(cut_off_->key()->back().cell<int64_t>(), 24);
}

TEST_F(Streams, SortReadsNoFurtherThanItsWindow) {
  const auto input = unfinished({12, 11, 25, 24, 31, 32, 41, 42}, 2);
  EXPECT_THAT(drain(*sort_within_tens(input, {.limit = 3})), ElementsAre(11, 12, 24));
  EXPECT_EQ(input->batches.size(), 1U);
}

TEST_F(Streams, DisorderIsAnErrorWhereverTheBatchesEnd) {
  for (size_t batch_rows = 1; batch_rows <= 6; ++batch_rows) {
    const auto input = [&] {
      const auto stream = unfinished({10, 20, 40, 30, 40, 50}, batch_rows);
      stream->ends = true;
      return stream;
    };
    const auto fails = ThrowsMessage<Error>(HasSubstr("not in the order"));
    EXPECT_THAT([&] { drain(*merge_by_tens({input()})); }, fails);
    EXPECT_THAT([&] { drain(*sort_within_tens(input(), {})); }, fails);
  }
}

}  // namespace
}  // namespace riffle
