#include <gmock/gmock.h>

#include "exec/operators/frontier.h"
#include "exec/sequencer.h"
#include "unit/columns/random_rows.h"

namespace riffle {
namespace {

struct CountingWaker : Waker {
  void wake() override { ++wakes; }
  int wakes = 0;
};

QueryContext one_lane(bool force_spill = false) {
  Settings settings;
  settings.threads = 1;
  settings.force_spill = force_spill;
  return {settings, std::make_shared<MemoryBudget>(settings.memory_limit)};
}

/// Gives `frontier` a unit for each `size` rows of `table`, and counts those that get opened.
void add_units(Frontier& frontier, const Batch& table, const Ordering& ordering, size_t size,
               size_t& opened) {
  for (size_t begin = 0; begin < table.rows; begin += size) {
    const SortedRun run = SortedRun::sort(table.slice(begin, size), ordering);
    const auto open = [run, &opened](size_t /*lane*/) {
      ++opened;
      return Opened{.runs = {run}};
    };
    frontier.add({.units = {{.bound = run.key(0), .open = open}}});
  }
}

std::vector<int64_t> drain(Frontier& frontier) {
  CountingWaker waker;
  std::vector<int64_t> numbers;
  while (true) {
    const Pulled pulled = frontier.pull(0, waker);
    if (const auto* piece = std::get_if<Piece>(&pulled)) {
      std::ranges::copy(numbers_of(piece->batch), std::back_inserter(numbers));
    } else if (!std::holds_alternative<Worked>(pulled)) {
      return numbers;
    }
  }
}

TEST(Frontier, OpensOnlyTheUnitsThatTheWindowNeeds) {
  QueryContext context = one_lane();
  const Batch table = RandomRows(1).table(1000);
  const Ordering ordering = {{table.columns.size() - 1, {.descending = true}}};
  Frontier frontier(ordering, {ordering[0].column}, std::make_shared<CutOff>(ordering), context);
  size_t opened = 0;
  add_units(frontier, table, ordering, 10, opened);
  frontier.start({.offset = 8, .limit = 4});
  EXPECT_THAT(drain(frontier), testing::ElementsAre(991, 990, 989, 988));
  EXPECT_EQ(opened, 2U);
}

TEST(Frontier, MergesAnyTypeThroughSeveralPassesOfSpilling) {
  uint64_t spilled_bytes = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    QueryContext context = one_lane(true);
    RandomRows random(seed);
    const Batch table = random.table(400);
    Ordering ordering = random.ordering(table);
    ordering.push_back({.column = ordering.size()});
    Frontier frontier(ordering, {ordering.back().column}, std::make_shared<CutOff>(ordering),
                      context);
    size_t opened = 0;
    add_units(frontier, table, ordering, 20, opened);
    frontier.start({});
    ASSERT_EQ(drain(frontier), expected_order(table, ordering)) << seed;
    spilled_bytes += context.counters.spilled_bytes;
  }
  EXPECT_GT(spilled_bytes, 0U);
}

TEST(SpillFile, GivesBackEveryValue) {
  QueryContext context = one_lane();
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Batch table = RandomRows(seed).table(90).slice(3, 80);
    std::vector<Type> types;
    types.reserve(table.columns.size());
    for (const Column& column : table.columns) types.push_back(column.type());
    ASSERT_TRUE(values_of(context.spill.take(context.spill.write(table), types)) ==
                values_of(table))
        << seed;
  }
}

TEST(Sequencer, RestoresOrderAndNeverHoldsUpTheLeadingLane) {
  Sequencer<char> queue(2, 10);
  CountingWaker consumer;
  CountingWaker producer;
  queue.put(1, {.sequence = 1, .is_last = false}, 'c', 100);
  EXPECT_TRUE(std::holds_alternative<Blocked>(queue.take(consumer)));
  queue.put(0, {.sequence = 0, .is_last = false}, 'a', 1);
  EXPECT_EQ(consumer.wakes, 1);
  EXPECT_TRUE(queue.has_room(0, producer));
  EXPECT_FALSE(queue.has_room(1, producer));
  queue.put(0, {.sequence = 0}, 'b', 1);
  EXPECT_EQ(producer.wakes, 1);
  queue.close();
  for (const char expected : {'a', 'b', 'c'})
    EXPECT_EQ(std::get<char>(queue.take(consumer)), expected);
  EXPECT_TRUE(std::holds_alternative<Exhausted>(queue.take(consumer)));
}

}  // namespace
}  // namespace riffle
