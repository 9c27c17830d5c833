// Deployments that go out together.

#include "test/e2e/daemon/canary_fixture.h"

namespace kube::test {
namespace {

constexpr std::string_view kMember =
    R"({"metadata": {"annotations": {"deployment-controller.io/group": "shop"}}})";

class Group : public PlanTest {
 protected:
  void Release(const std::string& image) const {
    for (const char* name : {"api", "front"}) tenant.SetImage(name, image);
  }

  const Sizes first_step_ = {{"app:1", 3}, {"app:2", 1}};
};

TEST_F(Group, MembersWaitForEachOtherThroughARestart) {
  Daemon& first = StartDaemon();
  Deploy("api", 4, WithPlan("1 manual, 2 1s", kMember));
  Deploy("front", 4, WithPlan("1 1s, 2 1s", kMember));
  Deploy("unchanged", 2, WithPlan("1 manual", kMember));
  Release("app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("front", kCanary, "AwaitingGroup"),
                       "waits for api in group shop"));
  tenant.Edit("front", kShortDeadline);
  EXPECT_EQ(first.Terminate(), 0);
  StartDaemon();
  EXPECT_TRUE(
      Throughout(2 * kQuietPeriod, [&] { return tenant.ActiveSizes("front") == first_step_; }));
  tenant.Edit("front", R"({"spec": {"progressDeadlineSeconds": 600}})");
  EXPECT_TRUE(Mentions(OutputOf(Subcommand({"explain", "group/shop"})), "waiting for its group"));

  Give({"promote", "unchanged"});
  Give({"explain", "group/shop", "--watch", "--timeout=90s"});
  for (const char* name : {"api", "front"})
    EXPECT_EQ(tenant.ActiveSizes(name), (Sizes{{"app:2", 4}}));
}

TEST_F(Group, PromotePassesTheEarliestStep) {
  StartDaemon();
  for (const char* name : {"api", "front"})
    Deploy(name, 4, WithPlan("1 manual, 2 manual", kMember));
  tenant.SetImage("api", "app:2");
  AwaitGate("api", "step 1 of 2", first_step_);
  Give({"promote", "group/shop"});
  tenant.SetImage("front", "app:2");
  AwaitGate("front", "step 1 of 2", first_step_);

  EXPECT_TRUE(Mentions(RunToEnd(Subcommand({"promote", "api", "--step=1"})).err,
                       "only other members of its group are at step 1"));
  EXPECT_TRUE(Mentions(RunToEnd(Subcommand({"promote", "api", "--step=2"})).err,
                       "member front is at step 1 of 2"));
  EXPECT_EQ(OutputOf(Subcommand({"promote", "api"})),
            "deployment.apps/front promoted to step 2 of 2\n");
  for (const char* name : {"api", "front"})
    AwaitGate(name, "step 2 of 2", {{"app:1", 2}, {"app:2", 2}});
  Give({"promote", "group/shop", "--full"});
  for (const char* name : {"api", "front"}) tenant.AwaitComplete(name);
}

TEST_F(Group, OneAbortTakesAllBackAndOnlyAFixOrARetryStartsThemAgain) {
  StartDaemon();
  for (const char* name : {"api", "front"}) Deploy(name, 4, WithPlan("1 manual", kMember));
  tenant.SetImage("front", "app:2");
  tenant.SetImage("api", kCrashing);
  EXPECT_TRUE(
      Mentions(tenant.AwaitReason("front", kLastFailure, "GroupAborted"), "together with api"));
  tenant.AwaitSizes("front", {{"app:1", 4}});
  EXPECT_NE(RunToEnd(Subcommand({"explain", "group/shop", "--watch"})).exit_code, 0);

  tenant.SetImage("api", "app:1");
  tenant.AwaitComplete("api");
  EXPECT_TRUE(
      Throughout(kQuietPeriod, [&] { return tenant.Reason("front", kCanary) == "Aborted"; }));
  tenant.SetImage("api", "app:2");
  for (const char* name : {"api", "front"}) AwaitGate(name, "step 1 of 1", first_step_);

  Give({"abort", "group/shop"});
  for (const char* name : {"api", "front"}) EXPECT_EQ(tenant.Reason(name, kCanary), "Aborted");
  Give({"retry", "front"});
  for (const char* name : {"api", "front"}) AwaitGate(name, "step 1 of 1", first_step_);
}

TEST_F(Group, AMemberWhoseTemplateWaitsIsWaitedForAndAbortedToo) {
  StartDaemon();
  for (const char* name : {"api", "front"}) Deploy(name, 4, WithPlan("1 1s", kMember));
  tenant.Edit("front", R"({"spec": {"paused": true}})");
  Release("app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("api", kStalled, "GroupBlocked"), "front in group shop"));
  Give({"abort", "api"});
  tenant.SetImage("api", "app:1");
  tenant.AwaitComplete("api");
  tenant.Edit("front", R"({"spec": {"paused": false}})");
  tenant.AwaitReason("front", kLastFailure, "GroupAborted");
  EXPECT_EQ(tenant.ActiveSizes("front"), (Sizes{{"app:1", 4}}));
}

TEST_F(Group, APausedMemberAndAnUnequalPlanAreStalls) {
  StartDaemon();
  Deploy("api", 4, WithPlan("1 manual", kMember));
  Deploy("front", 4, WithPlan("1 1s", kMember));
  Release("app:2");
  AwaitGate("api", "step 1 of 1", first_step_);
  tenant.Edit("api", R"({"spec": {"paused": true}})");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("front", kStalled, "GroupBlocked"),
                       "api in group shop, which is paused"));
  EXPECT_NE(RunToEnd(Subcommand({"promote", "group/shop"})).exit_code, 0);

  tenant.Edit("api", WithPlan("1 manual, 2 manual", R"({"spec": {"paused": false}})"));
  EXPECT_TRUE(Mentions(tenant.AwaitReason("front", kStalled, "InvalidPlan"), "that of api is 2"));
  EXPECT_TRUE(Mentions(tenant.AwaitReason("api", kStalled, "InvalidPlan"), "that of front is 1"));
}

}  // namespace
}  // namespace kube::test
