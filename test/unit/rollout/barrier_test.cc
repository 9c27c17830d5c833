#include "rollout/group/barrier.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace deployment_controller::rollout {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Member MemberAt(int32_t step, bool is_ready) {
  return {.takes_part = true,
          .cleared = is_ready ? step : step - 1,
          .round = 1,
          .step = step,
          .steps = 3,
          .oldest_round = 1};
}

TEST(Barrier, WakesThoseThatWaitOnlyWhenTheLastIsReady) {
  Barrier barrier("shop");
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) barrier.Put(name, MemberAt(1, false));
  EXPECT_THAT(barrier.Put("a", MemberAt(1, true)).must_act, IsEmpty());
  EXPECT_EQ(MembersBehind(barrier.ViewFor("a"), 1), "b, c, d and others");
  for (const char* name : {"b", "c", "d"})
    EXPECT_THAT(barrier.Put(name, MemberAt(1, true)).must_act, IsEmpty());
  EXPECT_EQ(MembersBehind(barrier.ViewFor("a"), 1), "e and f");

  barrier.Put("e", MemberAt(2, true));
  EXPECT_EQ(barrier.ViewFor("f").Cleared(), 1);
  EXPECT_THAT(barrier.Put("f", std::nullopt).must_act, ElementsAre("a", "b", "c", "d"));
}

TEST(Barrier, AnAbortEndsItsRoundAndNoLaterOne) {
  Barrier barrier("shop");
  barrier.Put("early", MemberAt(2, false));
  Member later = MemberAt(1, false);
  later.round = later.oldest_round = later.next_round = 2;
  barrier.Put("later", later);
  // It has been rolled back, and so takes no part any more.
  EXPECT_THAT(barrier.Put("api", Member{.abort = {1, "api"}, .next_round = 2}).must_act,
              ElementsAre("early"));
  EXPECT_EQ(barrier.ViewFor("early").abort.origin, "api");

  barrier.Put("early", Member{.takes_part = true,
                              .is_aborted = true,
                              .abort = {1, "api"},
                              .next_round = 2,
                              .followed = {1, "api"}});
  EXPECT_FALSE(barrier.ViewFor("early").origin_runs_again);
  EXPECT_THAT(barrier.Put("api", later).must_act, ElementsAre("early"));
  EXPECT_TRUE(barrier.ViewFor("early").origin_runs_again);
}

TEST(Barrier, AViewDependsOnlyOnThePresentMembers) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  Barrier changed("shop");
  std::map<std::string, Member> members;
  for (int round = 0; round < 500; ++round) {
    const std::string name(1, static_cast<char>('a' + random() % 6));
    Member member = MemberAt(static_cast<int32_t>(1 + random() % 3), random() % 2 == 0);
    member.takes_part = random() % 4 > 0;
    member.abort = {static_cast<int32_t>(random() % 3), "a"};
    changed.Put(name, members[name] = member);

    int32_t cleared = kAllSteps;
    int32_t abort = 0;
    for (const auto& [other, each] : members) {
      if (other != "a" && each.takes_part) cleared = std::min(cleared, each.cleared);
      abort = std::max(abort, each.abort.round);
    }
    ASSERT_EQ(changed.ViewFor("a").Cleared(), cleared);
    ASSERT_EQ(changed.ViewFor("a").abort.round, abort);
  }
}

}  // namespace
}  // namespace deployment_controller::rollout
