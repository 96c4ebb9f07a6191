#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <unistd.h>

#include <filesystem>
#include <numeric>
#include <random>

#include "api/session.h"
#include "syntax/parser.h"
#include "unit/stages/faulty_pool.h"
#include "unit/stages/test_tasks.h"

namespace riffle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t table_rows = 12'000;
/// Stage 3 scans, 2 makes the inner groups, 1 makes the outer ones, and 0 collects them.
constexpr std::string_view regrouped =
    "SELECT sum(c)::BIGINT FROM (SELECT count(*) c, sum(n) s FROM t GROUP BY n % 499) "
    "GROUP BY s % 11";

/// A file of the numbers below `table_rows`, which is removed when the program ends.
std::filesystem::path write_table() {
  static const std::filesystem::path path =
      testing::TempDir() + text("riffle_recovery_{}.parquet", getpid());
  EXPECT_EQ(std::atexit([] { std::filesystem::remove(path); }), 0);
  const std::string sql = text("COPY (SELECT range n FROM range({})) TO '{}' (ROW_GROUP_SIZE 1000)",
                               table_rows, path.string());
  Session().run(parse_sql(sql).at(0), {}, {});
  return path;
}

/// A connection with a table `t`, on workers if it is given any.
class Client {
 public:
  explicit Client(std::shared_ptr<WorkerPool> pool = nullptr) : session_(pool) {
    static const std::filesystem::path table = write_table();
    session_.catalog().register_path("t", table);
    set("timeout_ms", "30000");
    set("exchange_mode", "materialized");
    set("broadcast_threshold_bytes", "0");
    set("adaptive_execution", "false");
  }

  void set(const std::string& name, const std::string& value) { session_.set(name, value); }

  void start(std::string_view sql) {
    rows.clear();
    query_ = session_.run(parse_sql(sql).at(0), {}, {}).rows;
  }
  /// Adds the first column of a batch to `rows`.
  bool read() {
    const auto batch = query_->next();
    if (!batch) return false;
    const int64_t* cells = batch->column_data(0)->GetValues<int64_t>(1);
    rows.insert(rows.end(), cells, cells + batch->num_rows());
    return true;
  }
  std::optional<Error> finish() {
    try {
      while (read()) {
      }
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }
  std::optional<Error> run(std::string_view sql) {
    start(sql);
    std::optional<Error> error = finish();
    if (sql.find(" LIMIT ") == std::string_view::npos) std::ranges::sort(rows);
    return error;
  }
  uint32_t retries(StageId stage) const {
    return query_->stages_report()->stages.at(stage).retries;
  }

  Numbers rows;

 private:
  Session session_;
  std::shared_ptr<Query> query_;
};

Numbers answer_to(std::string_view sql) {
  Client alone;
  EXPECT_FALSE(alone.run(sql));
  return alone.rows;
}

Error hiccup() { return {ErrorKind::Transient, "a hiccup"}; }

class Recovery : public testing::Test {
 protected:
  void expect_answer(std::string_view sql) {
    if (const std::optional<Error> error = client.run(sql)) FAIL() << error->what();
    EXPECT_EQ(client.rows, answer_to(sql));
  }
  /// How often each of a stage's tasks was started.
  std::vector<size_t> starts(StageId stage) {
    return {pool->starts(stage, 0), pool->starts(stage, 1), pool->starts(stage, 2)};
  }
  /// Loses the outputs of `tasks` just before stage 1 first starts.
  void lose_before_last_stage(std::vector<std::pair<StageId, uint32_t>> tasks, bool is_noticed) {
    pool->before_start = [this, tasks, is_noticed](FaultyRun& run) {
      if (!run.is(1, 0)) return;
      for (const auto& [stage, task] : tasks)
        losses += pool->runs(stage, task).at(0)->lose(is_noticed);
    };
  }

  std::atomic<int> losses = 0;
  std::shared_ptr<FaultyPool> pool = std::make_shared<FaultyPool>();
  Client client{pool};
};

TEST_F(Recovery, OnlyTheTaskWithATransientErrorRunsAgain) {
  pool->before_start = [](FaultyRun& run) {
    if (run.is(3, 1)) run.error = hiccup();
  };
  expect_answer(regrouped);
  EXPECT_THAT(starts(3), ElementsAre(1, 2, 1));
  EXPECT_THAT(starts(2), ElementsAre(1, 1, 1));
  EXPECT_EQ(client.retries(3), 1U);
}

TEST_F(Recovery, AUserErrorIsNotRetried) {
  pool->before_start = [](FaultyRun& run) {
    if (run.is(3, 1)) run.error = user_error("a mistake");
  };
  const Error error = client.run(regrouped).value();
  EXPECT_EQ(error.kind(), ErrorKind::User);
  EXPECT_STREQ(error.what(), "a mistake");
  EXPECT_THAT(starts(3), ElementsAre(1, 1, 1));
  EXPECT_THAT(starts(2), ElementsAre(0, 0, 0));
}

TEST_F(Recovery, ATaskThatKeepsFailingFailsItsQuery) {
  pool->before_start = [](FaultyRun& run) {
    if (run.stage == 3 && run.index == 1) run.error = hiccup();
  };
  const Error error = client.run(regrouped).value();
  EXPECT_EQ(error.kind(), ErrorKind::Transient);
  EXPECT_THAT(error.what(), HasSubstr("stage 3 failed 5 times, the last time: a hiccup"));
  EXPECT_THAT(starts(3), ElementsAre(1, Dispatcher::most_retries + 1, 1));
}

TEST_F(Recovery, EachTaskHasRetriesOfItsOwn) {
  pool->before_start = [](FaultyRun& run) {
    if (run.stage == 3 && run.attempt < 3) run.error = hiccup();
  };
  expect_answer(regrouped);
  EXPECT_THAT(starts(3), ElementsAre(4, 4, 4));
}

TEST_F(Recovery, ALostOutputIsMadeAgain) {
  lose_before_last_stage({{2, 1}}, true);
  expect_answer(regrouped);
  EXPECT_EQ(losses, 1);
  EXPECT_THAT(starts(2), ElementsAre(1, 2, 1));
  EXPECT_THAT(starts(3), ElementsAre(1, 1, 1));
}

TEST_F(Recovery, LossesThatOnlyReadersNoticeAreMadeGoodThroughTwoLevels) {
  lose_before_last_stage({{2, 1}, {3, 2}}, false);
  expect_answer(regrouped);
  EXPECT_EQ(losses, 2);
  EXPECT_THAT(starts(2), ElementsAre(1, 3, 1));
  EXPECT_THAT(starts(3), ElementsAre(1, 1, 2));
}

TEST_F(Recovery, AnOutputThatIsNoLongerNeededIsNotMissed) {
  lose_before_last_stage({{3, 0}, {3, 2}}, true);
  // Any retry would start all of this anew, since its cut-off comes from sums of doubles.
  expect_answer(
      "SELECT sum(c)::BIGINT FROM (SELECT sum(n::DOUBLE) c FROM t GROUP BY n % 499) "
      "GROUP BY c % 11 ORDER BY 1 LIMIT 3");
  EXPECT_EQ(losses, 2);
  for (const StageId stage : {1U, 2U, 3U}) EXPECT_THAT(starts(stage), ElementsAre(1, 1, 1));
}

TEST_F(Recovery, AnEmptyOutputIsNotMissed) {
  lose_before_last_stage({{2, 0}}, true);
  expect_answer("SELECT count(*) FROM t WHERE n % 2 = 5 GROUP BY n % 7");
  EXPECT_EQ(losses, 1);
  EXPECT_THAT(starts(2), ElementsAre(1, 1, 1));
}

TEST_F(Recovery, AStreamingGroupStartsAgainAsAWhole) {
  client.set("exchange_mode", "streaming");
  pool->before_start = [&](FaultyRun& run) { losses += run.is(2, 1) && run.lose(); };
  expect_answer(regrouped);
  EXPECT_EQ(losses, 1);
  for (const StageId stage : {1U, 2U, 3U}) EXPECT_THAT(starts(stage), ElementsAre(2, 2, 2));
}

TEST_F(Recovery, AProducerThatIsNotRepeatableTakesItsConsumersAlong) {
  lose_before_last_stage({{2, 1}, {3, 2}}, true);
  EXPECT_FALSE(
      client.run("SELECT sum(c)::BIGINT FROM (SELECT count(*) c FROM (SELECT floor(random() * 499) "
                 "k FROM t) GROUP BY k) GROUP BY c % 11"));
  EXPECT_EQ(std::reduce(client.rows.begin(), client.rows.end()), table_rows);
  EXPECT_EQ(losses, 2);
  EXPECT_THAT(starts(2), ElementsAre(2, 2, 2));
}

/// Far more rows than a result holds before they are read.
class RecoveryAfterRows : public Recovery {
 protected:
  std::optional<Error> interrupt(std::string_view value) {
    client.set("memory_limit", "64MB");
    client.start(text("SELECT {} FROM range({})", value, count));
    EXPECT_TRUE(client.read());
    EXPECT_TRUE(pool->runs(1, 2).at(0)->lose());
    return client.finish();
  }
  static constexpr size_t count = 3'000'000;
};

TEST_F(RecoveryAfterRows, RowsInAFixedOrderGoOnWhereTheyStopped) {
  EXPECT_FALSE(interrupt("range"));
  EXPECT_TRUE(client.rows == series(0, count));
  EXPECT_THAT(starts(1), ElementsAre(2, 2, 2));
}

TEST_F(RecoveryAfterRows, OtherRowsEndInAnError) {
  const Error error = interrupt("range + (random() * 9)::BIGINT").value();
  EXPECT_EQ(error.kind(), ErrorKind::Transient);
  EXPECT_THAT(error.what(), HasSubstr("cannot go on after its first"));
  EXPECT_THAT(error.what(), HasSubstr("The cause: "));
  EXPECT_THAT(starts(1), ElementsAre(1, 1, 1));
}

struct Outcome {
  int faults = 0;
  bool is_answered = false;
};

Outcome run_with_random_faults(uint32_t seed) {
  constexpr std::array<std::string_view, 7> queries = {
      regrouped,
      "SELECT n FROM t ORDER BY n % 100 DESC, n LIMIT 30",
      "SELECT a.n + b.n FROM t a JOIN t b ON a.n % 5000 = b.n * 3",
      "SELECT a.n FROM t a JOIN t b ON a.n % 7 = b.n * 2 ORDER BY a.n DESC LIMIT 9",
      "SELECT count(*) FROM t a WHERE n % 90 IN (SELECT n + 1 FROM t WHERE n % 2 = 5)",
      "SELECT sum(r)::BIGINT FROM (SELECT n, rank() OVER (PARTITION BY n % 9 ORDER BY n) r FROM t) "
      "GROUP BY n % 4",
      "SELECT sum(c)::BIGINT FROM (SELECT count(*) c FROM (SELECT floor(random() * 99) k FROM t) "
      "GROUP BY k)"};
  std::mt19937 random(seed);
  const std::string_view sql = queries.at(seed % queries.size());
  SCOPED_TRACE(text("seed {}: {}", seed, sql));
  Outcome outcome;
  const auto pool = std::make_shared<FaultyPool>();
  pool->before_start = [&](FaultyRun& run) {
    if (outcome.faults == 3 || random() % 5 != 0) return;
    const std::vector<FaultyRun*> runs = pool->runs();
    const auto kind = random() % 4;
    bool has_fired = kind == 0;
    if (kind == 0) run.error = hiccup();
    if (kind == 1) has_fired = runs[random() % runs.size()]->lose(random() % 2 == 0);
    for (FaultyRun* other : runs) {
      if (kind > 1 && other->output.worker == run.output.worker)
        has_fired |= other->lose(kind == 2);
    }
    outcome.faults += has_fired ? 1 : 0;
  };
  Client client(pool);
  client.set("exchange_mode", std::array{"auto", "streaming", "materialized"}.at(random() % 3));
  client.set("adaptive_execution", random() % 2 == 0 ? "true" : "false");
  client.set("broadcast_threshold_bytes", random() % 2 == 0 ? "0" : "20000");
  const std::optional<Error> error = client.run(sql);
  outcome.is_answered = !error;
  if (error) {
    EXPECT_EQ(error->kind(), ErrorKind::Transient) << error->what();
  } else {
    EXPECT_EQ(client.rows, answer_to(sql));
  }
  return outcome;
}

TEST(RandomFaults, EndInTheRightAnswerOrATransientError) {
  constexpr uint32_t seeds = 140;
  std::atomic<uint32_t> recovered = 0;
  // Most of the time goes to backing off.
  ThreadPool(14).for_each(seeds, [&](size_t seed) {
    const Outcome outcome = run_with_random_faults(static_cast<uint32_t>(seed));
    recovered += outcome.faults > 0 && outcome.is_answered ? 1 : 0;
  });
  EXPECT_GT(recovered, seeds / 2);
}

}  // namespace
}  // namespace riffle
