#include "kube/cache/write_barrier.h"

#include <gtest/gtest.h>

namespace kube::cache {
namespace {

class WriteBarrierTest : public testing::Test {
 protected:
  void Wrote(const char* version) {
    Tick();
    barrier_.Wrote(owner_, api::ResourceVersion(version));
  }

  bool CaughtUp(const char* version, std::optional<SteadyTime> consistent_list = {}) {
    return barrier_.CaughtUp(owner_, {api::ResourceVersion(version), Tick(), consistent_list});
  }

  SteadyTime Tick() {
    clock_.Advance(std::chrono::seconds(1));
    return clock_.Steady();
  }

  const api::Uid owner_{"owner"};
  ManualClock clock_;
  WriteBarrier barrier_{clock_};
};

TEST_F(WriteBarrierTest, HoldsOneOwnerUntilItsHighestVersionIsSeen) {
  Wrote("100");
  Wrote("20");
  EXPECT_TRUE(barrier_.CaughtUp(api::Uid("another"), {}));
  EXPECT_FALSE(CaughtUp("99"));
  EXPECT_TRUE(CaughtUp("100"));
  EXPECT_EQ(barrier_.size(), 0);
}

TEST_F(WriteBarrierTest, OnlyAConsistentListStartedAfterTheWriteOpensIt) {
  const SteadyTime before = Tick();
  Wrote("100");
  const SteadyTime same_moment = clock_.Steady();
  EXPECT_FALSE(CaughtUp("50"));
  EXPECT_FALSE(CaughtUp("50", before));
  EXPECT_FALSE(CaughtUp("50", same_moment));
  EXPECT_TRUE(CaughtUp("50", Tick()));
}

TEST_F(WriteBarrierTest, WritesOnBothSidesOfARestoreAreEachAwaited) {
  Wrote("100");
  const SteadyTime relisted = Tick();
  Wrote("51");
  EXPECT_FALSE(CaughtUp("50", relisted));
  EXPECT_TRUE(CaughtUp("51", relisted));
}

TEST_F(WriteBarrierTest, ForgetsAnOwner) {
  Wrote("100");
  barrier_.Forget(owner_);
  EXPECT_TRUE(CaughtUp("1"));
}

}  // namespace
}  // namespace kube::cache
