// Steps that a Job passes, with the real Job controller and under the shipped roles.

#include "test/e2e/daemon/traffic_fixture.h"

namespace kube::test {
namespace {

constexpr api::Resource kCronJobs{"batch", "v1", "cronjobs", "CronJob"};
constexpr api::Resource kJobs{"batch", "v1", "jobs", "Job"};

class Jobs : public Traffic {
 protected:
  Jobs() {
    static const Process& controllers =
        plane.Start("jobs", plane.ControllerManager("job,garbagecollector"));
    std::ignore = controllers;
  }

  Daemon& StartWithTests() {
    AddDeployedRoles(plane, account, "tests");
    return StartWithRoutes();
  }

  // No kubelet has its node, so each test ends the pods itself.
  void Offer(const Json& offer = "true") const {
    Json cron_job = Json::parse(
        R"({"metadata": {"name": "smoke"}, "spec": {"schedule": "0 0 1 1 *", "suspend": true,
      "jobTemplate": {"spec": {"backoffLimit": 0, "ttlSecondsAfterFinished": 0, "template": {
        "metadata": {"labels": {"app": "smoke"}},
        "spec": {"nodeName": "nowhere", "restartPolicy": "OnFailure", "terminationGracePeriodSeconds": 0,
          "containers": [{"name": "test", "image": "smoke:1",
                          "env": [{"name": "URL", "value": "http://$(CANARY_SERVICE)/"}]}]}}}}}})");
    cron_job["metadata"]["annotations"]["deployment-controller.io/test"] = offer;
    plane.api().Create({kCronJobs, tenant.ns()}, cron_job);
  }

  std::vector<Json> AllJobs() const { return plane.api().List({kJobs, tenant.ns()}); }

  Json AwaitTestPod(const Json& unlike = Json()) const {
    Json found;
    Await("a test's pod", [&] {
      for (const Json& pod : tenant.Pods("smoke")) {
        if (TextAt(pod, "/status/phase") == "Pending" &&
            TextAt(pod, "/metadata/name") != TextAt(unlike, "/metadata/name"))
          found = pod;
      }
      return !found.is_null();
    });
    return found;
  }

  void End(const Json& pod, const Json& status) const {
    plane.api().MergePatch({kPods, tenant.ns(), TextAt(pod, "/metadata/name"), "status"},
                           {{"status", status}});
  }

  static std::map<std::string, std::string> EnvironmentOf(const Json& pod) {
    std::map<std::string, std::string> values;
    for (const Json& each : At(pod, "/spec/containers/0/env"))
      values[TextAt(each, "/name")] = TextAt(each, "/value");
    return values;
  }

  const Json succeeded_ = {{"phase", "Succeeded"}};
};

TEST_F(Jobs, OneJobPassesAPreviewThroughARestartAnEvictionAndADeletion) {
  Offer();
  Daemon& first = StartWithTests();
  DeployRouted("preview job/smoke, 100% manual", "100%", "service/web");
  tenant.SetImage("web", "app:2");
  tenant.AwaitReason("web", kCanary, "Testing");
  EXPECT_TRUE(Mentions(OutputOf(Subcommand({"explain", "web"})), "Job is not started until"));
  gateway.emplace(plane, tenant.ns());
  const Json evicted = AwaitTestPod();
  const std::string service = TextAt(Explained(), "/traffic/canaryServices/0");
  const std::string hash = TextAt(plane.api().Get({kServices, tenant.ns(), service}),
                                  "/spec/selector/pod-template-hash");
  EXPECT_EQ(EnvironmentOf(evicted),
            (std::map<std::string, std::string>{{"CANARY_DEPLOYMENT", "web"},
                                                {"CANARY_REVISION", "2"},
                                                {"CANARY_HASH", hash},
                                                {"CANARY_SERVICE", service},
                                                {"URL", "http://$(CANARY_SERVICE)/"}}));
  const std::string job = TextAt(AllJobs().at(0), "/metadata/name");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kCanary, "Testing"), job));
  EXPECT_TRUE(Mentions(OutputOf(Subcommand({"explain", "web"})), "logs job/" + job));

  EXPECT_EQ(first.Terminate(), 0);
  StartWithRoutes();
  End(evicted, {{"phase", "Failed"},
                {"conditions", Json::array({{{"type", "DisruptionTarget"}, {"status", "True"}}})}});
  const Json deleted = AwaitTestPod(evicted);
  EXPECT_EQ(AllJobs().size(), 1);
  tenant.Kubectl({"delete", "job", job, "--wait=false"});
  End(AwaitTestPod(deleted), succeeded_);
  AwaitGate("web", "step 2 of 2", {{"app:1", 4}, {"app:2", 4}});
  EXPECT_EQ(AllJobs().size(), 1);
}

TEST_F(Jobs, AFailureAbortsAndARetryHasAJobOfItsOwn) {
  Offer();
  StartWithTests();
  gateway.emplace(plane, tenant.ns());
  DeployRouted("1 job/smoke", 1, "service/web");
  tenant.SetImage("web", "app:2");
  const Json failed = AwaitTestPod();
  EXPECT_FALSE(plane.api()
                   .Get({kServices, tenant.ns(), EnvironmentOf(failed).at("CANARY_SERVICE")})
                   .is_null());
  End(failed, {{"phase", "Failed"}});
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kLastFailure, "TestFailed"),
                       "of CronJob smoke has failed"));
  tenant.AwaitSizes("web", {{"app:1", 4}});
  EXPECT_EQ(tenant.Pods("smoke").size(), 1);
  EXPECT_TRUE(Mentions(OutputOf(Subcommand({"explain", "web"})), "logs job/smoke-"));

  Give({"retry", "web"});
  End(AwaitTestPod(), succeeded_);
  tenant.AwaitComplete("web");
  EXPECT_EQ(AllJobs().size(), 2);
  Await("our Services to go", [&] {
    return plane.api().List({kServices, tenant.ns()}).size() == 3;
  });
}

TEST_F(Jobs, AJobThatHangsMeetsTheDeadlineAndIsStopped) {
  Offer();
  StartWithTests();
  Deploy("web", 4, WithPlan("1 job/smoke"));
  tenant.SetImage("web", "app:2");
  AwaitTestPod();
  tenant.Edit("web", kShortDeadline);
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kLastFailure, "TestTimedOut"), "has not ended"));
  Await("the Job and its pod to go",
        [&] { return AllJobs().empty() && tenant.Pods("smoke").empty(); });
}

TEST_F(Jobs, NeedTheRoleAndAnOffer) {
  Offer("no");
  StartDaemon();
  Deploy("web", 4, WithPlan("1 job/smoke"));
  tenant.SetImage("web", "app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "InvalidPlan"), "deploy/tests"));
  AddDeployedRoles(plane, account, "tests");
  tenant.AwaitEvent("web", "deploy/tests");
  Await("the lack of the offer", [&] {
    return TextAt(ConditionOf(tenant.Deployment("web"), kStalled), "/message")
               .find("deployment-controller.io/test") != std::string::npos;
  });
  EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{"app:1", 4}}));
  EXPECT_TRUE(AllJobs().empty());

  tenant.Kubectl(
      {"annotate", "cronjob", "smoke", "deployment-controller.io/test=true", "--overwrite"});
  End(AwaitTestPod(), succeeded_);
  tenant.AwaitComplete("web");
}

}  // namespace
}  // namespace kube::test
