#include "unit/stages/client.h"

namespace riffle {
namespace {

TEST(Watching, AWatcherSeesStagesFinishAndCanStopTheRest) {
  Client client;
  client.set("stage_parallelism", "3");
  std::vector<double> seen;
  // The scans end at once, and the join would take hours.
  client.start(
      "SELECT sum(a.n * b.range % 3) FROM t a JOIN range(200000) b ON a.n % 2 = b.range % 2 "
      "JOIN t c ON (a.n + b.range) % 2 = c.n % 2",
      [&](double progress) {
        seen.push_back(progress);
        return progress == 0;
      });
  EXPECT_EQ(client.finish().value().kind(), ErrorKind::Interrupted);
  ASSERT_FALSE(seen.empty());
  EXPECT_GT(seen.back(), 0);
  EXPECT_LT(seen.back(), 1);
}

}  // namespace
}  // namespace riffle
