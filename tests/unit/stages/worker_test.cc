#include "stages/worker.h"

#include "stages/wire/wire.h"
#include "unit/stages/test_tasks.h"

namespace riffle {
namespace {

using Workers = TasksTest;
INSTANTIATE_TEST_SUITE_P(Threads, Workers, testing::Values(1, 4));

TEST_P(Workers, AnOutputIsThereFromTheStartUntilItsLeaseEnds) {
  Worker worker(std::make_shared<ThreadPool>(GetParam()), std::make_shared<Catalog>(), nullptr);
  StartedTask task;
  task.plan = sending(scan_of(series(0, 9000)), {.is_in_turn = true, .is_materialized = true});
  task.handle.id = "first";
  task.lease = worker.start("", pack({.plan = task.plan, .output = "first"}), memory, task);
  EXPECT_EQ(drain(worker.read(request_of(task))), series(0, 9000));
  EXPECT_FALSE(task.report().error);
  task.lease.reset();
  EXPECT_THROW(drain(worker.read(request_of(task))), LostOutput);
}

TEST_P(Workers, AMalformedTaskReportsAnError) {
  Worker worker(std::make_shared<ThreadPool>(GetParam()), std::make_shared<Catalog>(), nullptr);
  StartedTask task;
  task.lease = worker.start("", {.bytes = "no task", .output = "first"}, memory, task);
  EXPECT_EQ(task.report().error.value().kind(), ErrorKind::User);
}

}  // namespace
}  // namespace riffle
