// Fails the Nth operation of a query, once and from then on. With RIFFLE_EVERY_FAULT in the
// environment it tries every N; otherwise the steps grow for queries that spill or have stages.

#include <arrow/table.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "api/session.h"
#include "base/faults.h"
#include "syntax/parser.h"

namespace riffle {
namespace {

namespace fs = std::filesystem;

struct Workload {
  const char* name;
  /// Statements that end in a query whose order is total.
  const char* sql;
  bool spills = false;
  bool has_stages = false;
};

constexpr auto workloads = std::to_array<Workload>({
    {"latest", "FROM t WHERE k < 40 ORDER BY n DESC LIMIT 5"},
    {"top_n", "FROM t ORDER BY k, n LIMIT 5"},
    {"sort", "SELECT s, n FROM t ORDER BY s, n", true},
    {"groups", "SELECT s, sum(n), count(DISTINCT k % 2) FROM t WHERE k < 2 GROUP BY s ORDER BY s",
     true},
    {"hash_join", "SELECT sum(a.n), max(b.s) FROM t a LEFT JOIN t b ON a.n = b.k * 7", true},
    {"merge_join",
     "SELECT /*+ joinOptions(join_strategy='sorted') */ a.s, b.k FROM t a JOIN t b USING (n) "
     "ORDER BY n LIMIT 9"},
    {"window", "SELECT n, sum(n) OVER (PARTITION BY k % 3 ORDER BY n) FROM t ORDER BY n", true},
    {"deep_page", "FROM t WHERE k < 90 ORDER BY n LIMIT 5 OFFSET 400"},
    {"sorted_prefix", "FROM t ORDER BY n // 50, s, n LIMIT 200"},
    {"merged_union", "FROM t WHERE k < 20 UNION ALL FROM t WHERE k > 90 ORDER BY n"},
    {"top_of_join", "SELECT a.n, b.n m FROM t a JOIN t b USING (s) ORDER BY a.k, a.n, m LIMIT 3"},
    {"top_of_groups", "SELECT DISTINCT ON (k % 2) k % 2 g, s FROM t ORDER BY g, n DESC"},
    {"first_ranks", "FROM t QUALIFY rank() OVER (ORDER BY k) < 3 ORDER BY n"},
    {"text", "SELECT c.s, j.k FROM c JOIN j USING (n) ORDER BY c.k, n LIMIT 5"},
    {"copy", "COPY (FROM t ORDER BY k, n) TO 'out/copy.parquet' (OVERWRITE)", true},
    {"streamed_stages",
     "SET exchange_mode = 'streaming'; SELECT s, sum(n) FROM t GROUP BY s ORDER BY s", false, true},
    {"sorted_stages", "SET exchange_mode = 'streaming'; SELECT k, n FROM t ORDER BY k, n", false,
     true},
    {"stored_stages",
     "SET exchange_mode = 'materialized'; SET broadcast_threshold_bytes = 0;"
     "SELECT sum(a.k) FROM t a JOIN t b ON a.n = b.k",
     true, true},
});

void PrintTo(const Workload& workload, std::ostream* out) { *out << workload.name; }

/// Counts the operations of one kind, and fails those in [first, last].
struct Injection {
  static inline std::atomic<Operation> kind;
  static inline std::atomic<uint64_t> seen, first, last;

  Injection(Operation operation, uint64_t from, uint64_t to) {
    kind = operation;
    seen = 0;
    first = from;
    last = to;
    fault_injector = [](Operation asked) {
      if (asked != kind) return false;
      const uint64_t number = ++seen;
      return first <= number && number <= last;
    };
    stop_delayer = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  }
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection() {
    fault_injector = nullptr;
    stop_delayer = nullptr;
  }
};

/// Leaves in `batches` what the last statement has given, even if it fails.
void read(Session& session, std::string_view sql, arrow::RecordBatchVector& batches) {
  for (const ast::Statement& statement : parse_sql(sql)) {
    batches.clear();
    const std::shared_ptr<Query> query = session.run(statement, {}, {}).rows;
    while (auto batch = query->next()) batches.push_back(std::move(batch));
  }
}

std::shared_ptr<arrow::Table> answer(Session& session, std::string_view sql) {
  arrow::RecordBatchVector batches;
  read(session, sql, batches);
  return *arrow::Table::FromRecordBatches(batches);
}

bool starts_with(const arrow::Table& whole, const arrow::RecordBatchVector& batches) {
  const auto part = *arrow::Table::FromRecordBatches(whole.schema(), batches);
  return whole.Slice(0, part->num_rows())->Equals(*part);
}

ptrdiff_t entries_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

/// Threads let go of their last things just after the answer has arrived.
bool soon(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 10'000 && !holds(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return holds();
}

class FaultSweep : public testing::TestWithParam<std::tuple<Workload, Operation>> {
 protected:
  static void SetUpTestSuite() {
    const fs::path folder = testing::TempDir() + text("riffle_sweep_{}", getpid());
    fs::create_directories(folder / "spill");
    fs::current_path(folder);
    fs::create_directories("out");
    Session session;
    answer(session,
           "CREATE VIEW v AS SELECT range n, range * 37 % 101 k, 'a long string ' || range % 53 s "
           "FROM range(600);"
           "COPY v TO 't.parquet' (ROW_GROUP_SIZE 200); COPY v TO 'c.csv'; COPY v TO 'j.jsonl'");
  }

  static void TearDownTestSuite() {
    const fs::path folder = fs::current_path();
    fs::current_path("..");
    fs::remove_all(folder);
  }

  /// A new connection for each run, so that the reads of footers fail too.
  static std::unique_ptr<Session> connect(const Workload& workload) {
    auto session = std::make_unique<Session>();
    session->set("threads", "2");
    session->set("timeout_ms", "60000");
    session->set("sorted_selection_merge_block_size", "150");
    session->set("temp_directory", "spill");
    session->set("force_spill", workload.spills ? "true" : "false");
    session->set("stage_parallelism", workload.has_stages ? "2" : "1");
    session->catalog().register_path("t", "t.parquet");
    session->catalog().register_path("c", "c.csv");
    session->catalog().register_path("j", "j.jsonl");
    return session;
  }

  /// Returns whether the query came to its Nth operation.
  bool fails_cleanly(uint64_t first, uint64_t last) const {
    const auto& [workload, operation] = GetParam();
    std::unique_ptr<Session> session = connect(workload);
    {
      const Injection injection(operation, first, last);
      arrow::RecordBatchVector batches;
      try {
        read(*session, workload.sql, batches);
        EXPECT_TRUE((*arrow::Table::FromRecordBatches(batches))->Equals(*expected_));
      } catch (const Error& error) {
        EXPECT_TRUE(starts_with(*expected_, batches));
        EXPECT_GE(Injection::seen, first) << error.what();
        EXPECT_NE(error.kind(), ErrorKind::Internal) << error.what();
        EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("timeout_ms")));
      }
    }
    EXPECT_TRUE(soon([&] { return entries_in("/proc/self/fd") == descriptors_; }));
    EXPECT_EQ(entries_in("spill"), 0);
    EXPECT_EQ(entries_in("out"), outputs_);
    EXPECT_TRUE(answer(*session, workload.sql)->Equals(*expected_));
    const std::shared_ptr<MemoryBudget> budget = session->budget();
    session.reset();  // Its cache of footers has a part of the budget.
    EXPECT_TRUE(soon([&] { return budget->used() == 0; }));
    return Injection::seen >= first;
  }

  std::shared_ptr<arrow::Table> expected_ =
      answer(*connect(std::get<0>(GetParam())), std::get<0>(GetParam()).sql);
  ptrdiff_t descriptors_ = entries_in("/proc/self/fd");
  ptrdiff_t threads_ = entries_in("/proc/self/task");
  ptrdiff_t outputs_ = entries_in("out");
};

TEST_P(FaultSweep, GivesTheAnswerOrATypedErrorAndLeavesNothing) {
  uint64_t n = 1;
  const Workload& workload = std::get<0>(GetParam());
  const bool tries_all =
      !(workload.spills || workload.has_stages) || std::getenv("RIFFLE_EVERY_FAULT") != nullptr;
  for (; !HasFailure(); n += tries_all ? 1 : 1 + (n / 8)) {
    SCOPED_TRACE(text("operation {}", n));
    const bool has_failed_once = fails_cleanly(n, n);
    if (!fails_cleanly(n, UINT64_MAX) && !has_failed_once) break;
  }
  EXPECT_GT(n, 1) << "no such operation was made";
  EXPECT_TRUE(soon([&] { return entries_in("/proc/self/task") <= threads_; }));
}

std::vector<FaultSweep::ParamType> sweeps() {
  std::vector<FaultSweep::ParamType> all;
  for (const Workload& workload : workloads) {
    all.emplace_back(workload, Operation::Reservation);
    all.emplace_back(workload, Operation::Read);
    if (workload.spills) all.emplace_back(workload, Operation::SpillWrite);
    if (workload.spills) all.emplace_back(workload, Operation::SpillRead);
    if (workload.has_stages) all.emplace_back(workload, Operation::ExchangeSend);
  }
  return all;
}

std::string name_of(const testing::TestParamInfo<FaultSweep::ParamType>& sweep) {
  constexpr std::array names = {"reservations", "reads", "spill_writes", "spill_reads", "sends"};
  const auto& [workload, operation] = sweep.param;
  return text("{}_{}", workload.name, names.at(static_cast<size_t>(operation)));
}

INSTANTIATE_TEST_SUITE_P(, FaultSweep, testing::ValuesIn(sweeps()), name_of);

}  // namespace
}  // namespace riffle
