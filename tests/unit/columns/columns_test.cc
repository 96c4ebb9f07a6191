#include <gmock/gmock.h>

#include "base/error.h"
#include "columns/cut_off.h"
#include "columns/kernels.h"
#include "columns/merge.h"
#include "columns/row_sort.h"
#include "unit/columns/random_rows.h"

namespace riffle {
namespace {

constexpr uint64_t seeds = 300;

SortedRun run_of(int64_t first, int64_t end, Direction direction = {}) {
  std::vector<Value> values;
  for (int64_t number = first; number < end; ++number) values.push_back(Value::bigint(number));
  const Batch rows{.columns = {column_of(TypeId::Int64, values)}, .rows = values.size()};
  return SortedRun::sort(rows, {{.column = 0, .direction = direction}});
}

/// Sorted runs of consecutive slices of `table`, with the row number as a last key.
std::vector<SortedRun> runs_of(const Batch& table, Ordering ordering, RandomRows& random) {
  ordering.push_back({.column = table.columns.size() - 1});
  std::vector<SortedRun> runs;
  for (size_t begin = 0; begin < table.rows; begin += runs.back().size()) {
    const size_t size = random.below(std::min<size_t>(table.rows - begin, 150) + 1);
    runs.push_back(SortedRun::sort(table.slice(begin, size), ordering));
  }
  return runs;
}

TEST(Gather, KeepsValuesThroughSlicingJoiningAndCompacting) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    RandomRows random(seed);
    const Batch table = random.table(40);
    const std::vector<Batch> parts = {compact(table.slice(0, 7)), table.slice(7, 0),
                                      table.slice(7, 33)};
    ASSERT_TRUE(values_of(compact(concatenate(parts))) == values_of(table)) << seed;
  }
}

TEST(Gather, CompactingLetsGoOfTheSource) {
  const std::vector<Value> strings(1000, Value::varchar(std::string(100, 's')));
  const Column two = column_of(TypeId::Varchar, strings).slice(5, 2);
  EXPECT_GT(held_bytes(two), 100'000U);
  EXPECT_LT(held_bytes(compact(two)), 500U);
}

TEST(Kernels, CompareAsCompareCellsDoes) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    RandomRows random(seed);
    const Column column = random.column(77).flattened();
    if (column.type().is_nested()) continue;
    const auto comparison = static_cast<Comparison>(random.below(6));
    const Buffer out = Buffer::allocate(column.size());
    visit_cell(column.type(), [&]<class T>() {
      const T* cells = column.cells<T>();
      compare_to_constant(cells, column.size(), comparison, cells[0], out.data());
      for (size_t row = 0; row < column.size(); ++row) {
        ASSERT_EQ(out.data()[row], holds(comparison, compare_cells(cells[row], cells[0]))) << seed;
      }
    });
  }
}

TEST(RowSort, AgreesWithAStableSortOfValues) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    RandomRows random(seed);
    const Batch table = random.table(random.below(600));
    const Ordering ordering = random.ordering(table);
    std::vector<int64_t> expected = expected_order(table, ordering);
    if (seed % 2 == 0) expected.resize(random.below(table.rows / 2 + 1));
    ASSERT_EQ(numbers_of(take(table, sorted_rows(table, ordering, expected.size()))), expected)
        << seed;
    const RowList leading = leading_rows(table, ordering, expected.size());
    for (const int64_t row : expected) {
      ASSERT_TRUE(std::binary_search(leading.begin(), leading.end(), row)) << seed;
    }
  }
}

TEST(SortedRun, ChecksOrderAndCopiesNothingThatIsInOrder) {
  const SortedRun rising = run_of(0, 100);
  const SortedRun again = SortedRun::sort(rising.rows(), rising.ordering());
  EXPECT_EQ(again.rows().columns[0].cells<int64_t>(), rising.rows().columns[0].cells<int64_t>());
  EXPECT_TRUE(SortedRun::check(rising.rows(), rising.ordering()));
  EXPECT_FALSE(SortedRun::check(rising.rows(), {{.direction = {.descending = true}}}));
  EXPECT_EQ(rising.count_before({Value::bigint(42)}), 43U) << "a row that ties need not wait";
  EXPECT_EQ(rising.count_before({}), 0U);
}

TEST(Merge, GivesTheSortedWholeInBoundedBlocks) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    RandomRows random(seed);
    const Batch table = random.table(random.below(600));
    const Ordering ordering = random.ordering(table);
    std::vector<int64_t> merged;
    for (Merge merge(runs_of(table, ordering, random)); !merge.done();) {
      const SortedRun block = merge.next(50);
      ASSERT_LE(block.size(), 50U);
      std::ranges::copy(numbers_of(block.rows()), std::back_inserter(merged));
    }
    ASSERT_EQ(merged, expected_order(table, ordering)) << seed;
  }
}

TEST(Merge, PassesOnRunsThatDoNotOverlapWithoutCopying) {
  const SortedRun first = run_of(0, 2000);
  Merge merge({run_of(2000, 4000), first});
  EXPECT_EQ(merge.next(4000).rows().columns[0].cells<int64_t>(),
            first.rows().columns[0].cells<int64_t>());
}

TEST(Merge, RefusesRunsOfDifferentOrderings) {
  EXPECT_THROW(Merge({run_of(0, 5), run_of(0, 5, {.descending = true})}), Error);
}

TEST(KeepBest, CutsEveryRunAtOneKey) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    RandomRows random(seed);
    const Batch table = random.table(1 + random.below(600));
    const Ordering ordering = random.ordering(table);
    const std::vector<SortedRun> runs = runs_of(table, ordering, random);
    std::vector<RunHead> heads;
    heads.reserve(runs.size());
    for (const SortedRun& run : runs) heads.push_back({.run = &run, .size = run.size()});
    const size_t fewest = random.below(table.rows + 1);
    const size_t most = fewest + random.below(2) * 20;
    keep_best(heads, fewest, most);

    std::set<int64_t> kept;
    for (const auto& [run, size] : heads) {
      for (const int64_t row : numbers_of(run->slice(0, size).rows())) kept.insert(row);
    }
    ASSERT_TRUE(kept.size() >= fewest && kept.size() <= most) << seed;
    const std::vector<int64_t> order = expected_order(table, ordering);
    ASSERT_EQ(kept, std::set(order.begin(), order.begin() + std::ssize(kept))) << seed;
  }
}

TEST(CutOff, OnlyTightensAndLetsTiesPass) {
  CutOff cut_off({SortKey{}, SortKey{}});
  EXPECT_FALSE(cut_off.excludes({Value::bigint(9)}));
  cut_off.publish({Value::bigint(5), Value::bigint(5)});
  cut_off.publish({Value::bigint(7), Value::bigint(0)});
  EXPECT_TRUE(cut_off.excludes({Value::bigint(6)}));
  EXPECT_TRUE(cut_off.excludes({Value::bigint(5), Value::bigint(6)}));
  EXPECT_FALSE(cut_off.excludes({Value::bigint(5)}));
}

TEST(CutOff, ComesBeforeAgreesWithComparingValues) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    RandomRows random(seed);
    const Batch table = random.table(70);
    const Column& column = table.columns[0];
    const Direction direction = random.ordering(table)[0].direction;
    const bool ties_pass = seed % 2 == 0;
    const Column truths = comes_before(column, column.value(0), direction, ties_pass);
    for (size_t row = 0; row < table.rows; ++row) {
      const int order = compare(column.value(row), column.value(0), direction);
      ASSERT_TRUE(truths.value(row) == Value::boolean(order < 0 || (order == 0 && ties_pass)))
          << seed;
    }
  }
}

}  // namespace
}  // namespace riffle
