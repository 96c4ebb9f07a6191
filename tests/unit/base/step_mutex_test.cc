#include "base/step_mutex.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace riffle {
namespace {

void fail_step() { throw resource_error("no room"); }

auto has_failed() { return testing::ThrowsMessage<Error>(testing::StrEq("no room")); }

TEST(StepMutex, GivesLaterStepsTheErrorOfOneThatFailed) {
  StepMutex mutex;
  EXPECT_EQ(mutex.run([] { return 7; }), 7);
  EXPECT_THAT([&] { mutex.run(fail_step); }, has_failed());
  EXPECT_THAT([&] { mutex.run([] { ADD_FAILURE(); }); }, has_failed());
}

TEST(StepMutex, KeepsOutAStepThatComesBackAfterAFailure) {
  StepMutex mutex;
  const auto step = [&](StepMutex::Lock& lock) {
    lock.unlock();
    EXPECT_THAT([&] { mutex.run(fail_step); }, has_failed());
    lock.lock();
    ADD_FAILURE();
  };
  EXPECT_THAT([&] { mutex.run(step); }, has_failed());
}

TEST(StepMutex, IsUnharmedByAFailureWhileItIsReleased) {
  StepMutex mutex;
  const auto step = [](StepMutex::Lock& lock) {
    lock.unlock();
    fail_step();
  };
  EXPECT_THAT([&] { mutex.run(step); }, has_failed());
  EXPECT_EQ(mutex.run([] { return 7; }), 7);
}

}  // namespace
}  // namespace riffle
