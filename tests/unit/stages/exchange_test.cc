#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "expr/build.h"
#include "stages/exchange/router.h"
#include "unit/stages/test_tasks.h"

namespace riffle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

ExprPtr n() { return make_column(0, TypeId::Int64, "n"); }

Numbers sorted(Numbers numbers) {
  std::ranges::sort(numbers);
  return numbers;
}

const OperatorReport& step_of(const TaskReport& report, std::string_view type) {
  const auto found = std::ranges::find(report.operators, type, &OperatorReport::type);
  if (found == report.operators.end()) throw internal_error("no {} ran", type);
  return *found;
}

/// The way to the only open file in `folder`, which has no name there.
std::filesystem::path open_file_in(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    if (std::filesystem::read_symlink(entry, ignored).parent_path() == folder) return entry;
  }
  return {};
}

TEST(Router, PlacesNullAndNaNAsTheDirectionSays) {
  const auto real = [](double number) { return Value::real(TypeId::Double, number); };
  const std::vector<Value> values = {Value(TypeId::Double), real(NAN), real(0), real(1), real(2)};
  const auto places = [&](Direction direction, std::vector<Value> boundaries) {
    const Exchange exchange{.partitions = 3,
                            .ranges = KeyRanges{{.direction = direction}, std::move(boundaries)}};
    const std::vector<RowList> routed = route(exchange, {{column_of(TypeId::Double, values)}});
    std::vector<size_t> found(values.size());
    for (size_t partition = 0; partition < routed.size(); ++partition) {
      for (const uint32_t row : routed[partition]) found[row] = partition;
    }
    return found;
  };
  EXPECT_THAT(places({}, {real(1), real(2)}), ElementsAre(2, 2, 0, 1, 2));
  EXPECT_THAT(places({.nulls_first = true}, {real(1), real(2)}), ElementsAre(0, 2, 0, 1, 2));
  EXPECT_THAT(places({.descending = true}, {real(1), real(0)}), ElementsAre(2, 0, 2, 1, 0));
}

using Exchanges = TasksTest;
INSTANTIATE_TEST_SUITE_P(Threads, Exchanges, testing::Values(1, 4));

TEST_P(Exchanges, EqualKeysOfAllSendersMeetInBalancedPartitions) {
  const Exchange exchange{.partitions = 3, .keys = {n()}, .is_materialized = true};
  const auto& up = start({.plan = sending(scan_of(series(0, 9000)), exchange)});
  const auto& down = start({.plan = sending(scan_of(series(8999, 9000, -1)), exchange)});
  Numbers all;
  for (uint32_t partition = 0; partition < 3; ++partition) {
    const Numbers own = sorted(drain(read(request_of(up, partition))));
    EXPECT_EQ(own, sorted(drain(read(request_of(down, partition)))));
    EXPECT_NEAR(static_cast<double>(own.size()), 3000, 200);
    EXPECT_EQ(up.report().partitions[partition].rows, own.size());
    EXPECT_EQ(up.report().partitions[partition].bytes, own.size() * 8);
    all.insert(all.end(), own.begin(), own.end());
  }
  EXPECT_EQ(sorted(all), series(0, 9000));
  EXPECT_EQ(step_of(up.report(), "send").rows_in, 9000U);
  EXPECT_EQ(step_of(up.report(), "scan").node, 1U);
}

TEST_P(Exchanges, SharesAreBalancedAndDisjointInMemoryAndOnDisk) {
  for (const bool spills : {false, true}) {
    for (const size_t rows : {2, 10, 7001}) {
      settings.force_spill = spills;
      const auto& task =
          start({.plan = sending(scan_of(series(0, rows)), {.is_materialized = true})});
      Numbers all;
      for (uint32_t share = 0; share < 3; ++share) {
        ReadRequest request = request_of(task);
        request.reads = {{.share = share, .shares = 3}};
        const Numbers own = drain(read(request));
        EXPECT_EQ(own, drain(read(request)));
        EXPECT_NEAR(static_cast<double>(own.size()), static_cast<double>(rows) / 3, 1);
        all.insert(all.end(), own.begin(), own.end());
      }
      EXPECT_EQ(sorted(all), series(0, rows));
      EXPECT_EQ(task.report().spilled_bytes > 0, spills);
    }
  }
}

TEST_P(Exchanges, MergingAndSortingAgreeOnAKeyThatIsNoColumn) {
  settings.streaming_sorted_mailbox_receive_block_size = 70;
  const ExprPtr key = make_call("//", {n(), make_constant(Value::bigint(10))}, {});
  Numbers expected;
  for (int64_t tens = 0; tens < 6000; tens += 10) {
    for (const int64_t ones : {1, 3, 5, 7, 9, 0, 2, 4, 6, 8}) expected.push_back(tens + ones);
  }
  for (const bool merges : {true, false}) {
    settings.streaming_sorted_mailbox_receive = merges;
    const Exchange exchange{.stage = 1, .order = {{key}}};
    const auto& odd = start({.plan = sending(scan_of(series(1, 3000, 2)), exchange)});
    const auto& even = start({.plan = sending(scan_of(series(0, 3000, 2)), exchange)});
    const auto& both = start({.plan = sending(receiving(odd.plan), {.is_in_turn = true}),
                              .inputs = {{1, {odd.handle, even.handle}}}});
    EXPECT_EQ(drain(read(request_of(both))), expected);
    const std::string how = merges ? "merge" : "sort";
    EXPECT_THAT(step_of(both.report(), how).details, ElementsAre(Details::Entry("receive", how)));
  }
}

TEST_P(Exchanges, OrderedBlocksAreBounded) {
  settings.streaming_sorted_mailbox_receive_block_size = 70;
  for (const bool is_materialized : {false, true}) {
    const Exchange exchange{.order = {{n()}}, .is_materialized = is_materialized};
    const auto& task = start({.plan = sending(scan_of(series(0, 9000)), exchange)});
    EXPECT_EQ(drain(read(request_of(task))), series(0, 9000));
    EXPECT_LE(largest_batch, 70U);
  }
}

TEST_P(Exchanges, SendersAreReadInTurnOrFreely) {
  for (const bool is_in_turn : {true, false}) {
    const Exchange exchange{.stage = 1, .is_in_turn = is_in_turn};
    const auto& second = start({.plan = sending(scan_of(series(9000, 9000)), exchange)});
    const auto& first = start({.plan = sending(scan_of(series(0, 9000)), exchange)});
    const Plan plan = sending(receiving(first.plan), {.is_in_turn = true});
    const Numbers all = drain(
        read(request_of(start({.plan = plan, .inputs = {{1, {first.handle, second.handle}}}}))));
    EXPECT_EQ(is_in_turn ? all : sorted(all), series(0, 18000));
    EXPECT_THAT(drain(read(request_of(start({.plan = plan, .inputs = {{.stage = 1}}})))),
                ElementsAre());
  }
}

TEST_P(Exchanges, ASenderWaitsForItsReaderAndEndsWhenItLeaves) {
  const auto& task = start({.plan = sending(scan_of(series(0, 200'000)), {})});
  auto stream = read(request_of(task));
  ASSERT_TRUE(next(*stream));
  settle();
  EXPECT_FALSE(task.has_ended());
  stream.reset();
  EXPECT_FALSE(task.report().error);
  EXPECT_LE(step_of(task.report(), "send").rows_in, 10'000U);
}

TEST_P(Exchanges, ALimitEndsTheSendersEvenIfItNeverReads) {
  for (const uint64_t limit : {0, 10}) {
    const auto& sender = start({.plan = sending(scan_of(series(0, 200'000)), {.stage = 1})});
    const auto& receiver =
        start({.plan = sending(make_limit(receiving(sender.plan), {.limit = limit}), {}),
               .inputs = {{1, {sender.handle}}}});
    EXPECT_EQ(drain(read(request_of(receiver))).size(), limit);
    EXPECT_FALSE(sender.report().error);
    EXPECT_LT(step_of(sender.report(), "send").rows_in, 100'000U);
  }
}

TEST_P(Exchanges, ABroadcastGoesOnForTheReadersThatStay) {
  settings.force_short_queues = true;
  const auto& task =
      start({.plan = sending(scan_of(series(0, 9000)), {.stage = 1, .is_broadcast = true}),
             .receivers = 3});
  read(request_of(task, 0)).reset();
  const auto& other = start({.plan = sending(receiving(task.plan), {.is_materialized = true}),
                             .index = 1,
                             .inputs = {{1, {task.handle}}}});
  EXPECT_EQ(sorted(drain(read(request_of(task, 2)))), series(0, 9000));
  EXPECT_EQ(sorted(drain(read(request_of(other)))), series(0, 9000));
  EXPECT_EQ(task.report().spilled_bytes, 0U);
}

TEST_P(Exchanges, OrderedSendersSpillRatherThanWaitInARing) {
  settings.force_short_queues = true;
  const Exchange exchange{.stage = 1,
                          .partitions = 2,
                          .ranges = KeyRanges{{n()}, {Value::bigint(20'000)}},
                          .order = {{n()}}};
  const auto& a = start({.plan = sending(scan_of(series(0, 20'000, 2)), exchange), .receivers = 2});
  const auto& b = start({.plan = sending(scan_of(series(1, 20'000, 2)), exchange), .receivers = 2});
  TaskSpec merge{.plan = sending(receiving(a.plan), {.stage = 2, .order = {{n()}}}),
                 .inputs = {{1, {a.handle, b.handle}}}};
  const auto& low = start(merge);
  merge.index = 1;
  const auto& high = start(merge);
  // It takes nothing more of `low` until `high` has rows, which come after all of those.
  const auto& last = start({.plan = sending(receiving(low.plan), {.is_in_turn = true}),
                            .inputs = {{2, {low.handle, high.handle}}}});
  EXPECT_EQ(drain(read(request_of(last))), series(0, 40'000));
  EXPECT_GT(a.report().spilled_bytes, 0U);
}

TEST_P(Exchanges, ReadersOfAFailedOrStoppedTaskWaitUntilItIsReleased) {
  for (const bool fails : {true, false}) {
    const Plan scan = scan_of(series(0, 50'000));
    const ExprPtr overflow = make_call("*", {n(), make_constant(Value::bigint(INT64_MAX))}, {});
    auto& sender =
        start({.plan = sending(fails ? make_project(scan, {overflow}, scan->output) : scan,
                               {.stage = 1})});
    if (!fails) sender.lease->stop();
    EXPECT_EQ(sender.report().error.has_value(), fails);
    EXPECT_EQ(sender.report().operators.at(0).type, "send");
    const auto& receiver =
        start({.plan = sending(receiving(sender.plan), {}), .inputs = {{1, {sender.handle}}}});
    settle();
    EXPECT_FALSE(receiver.has_ended());
    sender.lease.reset();
    EXPECT_EQ(receiver.report().error.value().kind(), ErrorKind::Transient);
    EXPECT_EQ(receiver.report().lost_input, sender.handle);
  }
}

TEST_P(Exchanges, ATruncatedOrDamagedFileIsALostOutput) {
  std::string folder = std::filesystem::canonical(testing::TempDir()) / "exchange-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  settings.temp_directory = folder;
  settings.force_spill = true;
  for (const bool truncates : {true, false}) {
    auto& task = start({.plan = sending(scan_of(series(0, 9000)), {.is_materialized = true})});
    ASSERT_GT(task.report().spilled_bytes, 0U);
    const std::filesystem::path file = open_file_in(folder);
    if (truncates) {
      std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
    } else {
      std::fstream(file, std::ios::in | std::ios::out).seekp(100) << "damage";
    }
    const auto stream = read(request_of(task));
    EXPECT_THAT([&] { drain(stream); }, ThrowsMessage<LostOutput>(HasSubstr("damaged")));
    task.lease.reset();
    EXPECT_EQ(open_file_in(folder), "");
  }
  EXPECT_TRUE(std::filesystem::remove(folder));
}

TEST_P(Exchanges, ASenderRefusesAnotherOrderOrOtherColumns) {
  const auto& task = start({.plan = sending(scan_of(series(0, 10)), {.order = {{n()}}})});
  ReadRequest request = request_of(task);
  request.ordering[0].direction.descending = true;
  EXPECT_THAT([&] { drain(read(request)); }, ThrowsMessage<Error>(HasSubstr("another order")));
  request = request_of(task);
  request.types = {TypeId::Double};
  EXPECT_THAT([&] { drain(read(request)); }, ThrowsMessage<Error>(HasSubstr("other columns")));
  EXPECT_EQ(drain(read(request_of(task))), series(0, 10));
  EXPECT_THAT([&] { drain(read(request_of(task))); },
              ThrowsMessage<Error>(HasSubstr("read before")));
}

TEST_P(Exchanges, ATopNTellsWhatItPublishesAndAScanElsewhereFollows) {
  const Plan all = scan_of(series(50'000, 50'000, -1));
  const Sort sort{.keys = {{n()}}, .window = {.limit = 1}, .cut_off = 7};
  const std::vector<SharedCutOff> shared = {{.id = 7, .directions = {{}}}};
  const auto& top =
      start({.plan = sending(make_plan({.step = sort, .inputs = {all}, .output = all->output}), {}),
             .cut_offs = shared});
  EXPECT_THAT(drain(read(request_of(top))), ElementsAre(1));
  EXPECT_FALSE(top.report().error);
  EXPECT_EQ(top.keys.back().at(0).as_integer(), 1);

  PlanNode scan = *scan_of(series(0, 50'000));
  std::get<Scan>(scan.step).cuts = {{.key = {n()}, .cut_off = 7}};
  const auto& follower = start({.plan = sending(make_plan(scan), {}), .cut_offs = shared});
  follower.lease->tighten(7, {Value::bigint(5)});
  EXPECT_LT(drain(read(request_of(follower))).size(), 10'000U);
  EXPECT_FALSE(follower.report().error);
  EXPECT_TRUE(follower.keys.empty());
}

TEST(CutOffRelay, TellsTheTightestOfManyKeysWithoutTellingAll) {
  StartedTask observer;
  CutOffRelay relay(observer);
  relay.tighten(7, {Value::bigint(100'000)});
  const auto cut_off = relay.open({{SharedCutOff{.id = 7, .directions = {{}}}}}).at(7);
  EXPECT_TRUE(cut_off->excludes({Value::bigint(100'001)}));
  for (int64_t key = 10'000; key >= 0; --key) cut_off->publish({Value::bigint(key)});
  relay.close();
  EXPECT_LT(observer.keys.size(), 5000U);
  EXPECT_EQ(observer.keys.back().at(0).as_integer(), 0);
}

TEST(StreamingStore, RowsAreInFlightUntilTheirReaderComesBack) {
  QueryContext context(Settings(), std::make_shared<MemoryBudget>(1 << 20));
  const Plan plan = sending(scan_of(series(0, 1)), {});
  Signal signal;
  const auto store = make_streaming_store(*plan, 1, context, signal);
  const auto stream = store->read({.reads = {{}}});
  store->put(0, {.batch = {.rows = 1}, .rows = 1, .bytes = 1});
  EXPECT_FALSE(store->is_drained(signal));
  EXPECT_TRUE(std::holds_alternative<Batch>(stream->take(signal)));
  EXPECT_FALSE(store->is_drained(signal));
  EXPECT_TRUE(std::holds_alternative<Blocked>(stream->take(signal)));
  EXPECT_TRUE(store->is_drained(signal));
}

}  // namespace
}  // namespace riffle
