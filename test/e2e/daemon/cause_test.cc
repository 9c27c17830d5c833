// The causes that stand only in a pod's Events, or in the less common parts of its status.

#include "test/e2e/daemon/fixture.h"

namespace kube::test {
namespace {

// The role of release 1, which users may keep. It may not list Events.
constexpr std::string_view kFirstRole = R"([
  {"apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["get", "list", "watch", "patch"]},
  {"apiGroups": ["apps"], "resources": ["deployments/status", "replicasets/status"],
   "verbs": ["patch"]},
  {"apiGroups": ["apps"], "resources": ["deployments/finalizers"], "verbs": ["update"]},
  {"apiGroups": ["apps"], "resources": ["replicasets"],
   "verbs": ["get", "list", "watch", "create", "patch", "delete"]},
  {"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "watch"]},
  {"apiGroups": [""], "resources": ["events"], "verbs": ["create", "patch"]}])";

struct BrokenRelease {
  std::string name;  // Also the word in the image's name that tells sim-kubelet what to do.
  std::string reason;
  std::string quote;
  std::string_view pod_spec = "{}";
};

class Cause : public ClusterTest {
 protected:
  // All are released at once, so that their waits overlap.
  void ExpectToBeNamed(const std::vector<BrokenRelease>& releases) const {
    for (const BrokenRelease& each : releases) {
      Json extra = Json::parse(kShortDeadline);
      extra["spec"]["template"]["spec"] = Json::parse(each.pod_spec);
      tenant.Create(each.name, 1, each.name + ":1", extra.dump());
    }
    for (const BrokenRelease& each : releases) {
      std::string message;
      EXPECT_TRUE(Eventually([&] {
        message = tenant.AwaitReason(each.name, kStalled, each.reason);
        return Mentions(message, each.quote);
      })) << message;
      EXPECT_TRUE(Mentions(message, "od \"" + each.name + '-')) << "it must name a pod";
      tenant.AwaitEvent(each.name, each.reason + ": ");
    }
  }
};

TEST_F(Cause, EachHasItsReasonAndIsQuoted) {
  StartDaemon();
  ExpectToBeNamed({
      {"volume-error", "VolumeFailed", R"(configmap "settings" not found)"},
      {"sandbox-error", "SandboxFailed", "Failed to create pod sandbox"},
      {"readiness-error", "NotReady", "Readiness probe failed"},
      {"liveness-error", "CrashLoopBackOff", "Liveness probe failed"},
      {"pod-refused", "PodsFailing", "SysctlForbidden: Pod was rejected"},
      {"create-error", "CreateContainerError", "cannot load seccomp profile"},
      {"start-error", "CrashLoopBackOff", "no such file or directory"},
      {"late-crash", "CrashLoopBackOff", "exit code 1"},
      {"pod-evicted", "PodsFailing", "Evicted: "},
      {"endless-init", "NotReady", R"(Container "migrate")",
       R"({"initContainers": [{"name": "migrate", "image": "runs-on:1"}]})"},
      {"unready-sidecar", "NotReady", R"(Container "proxy")",
       R"({"initContainers": [{"name": "proxy", "image": "readiness-error:1",
                               "restartPolicy": "Always"}]})"},
      {"gated", "NotReady", "scheduling gate example.com/quota",
       R"({"schedulingGates": [{"name": "example.com/quota"}]})"},
  });
}

TEST_F(Cause, WithoutTheRightToListEventsTheRestStillWorks) {
  const Account earlier = plane.CreateAccount(tenant.ns(), "first-role");
  Grant(plane, earlier, Json::parse(kFirstRole));
  Daemon& daemon = Launch(earlier);
  daemon.AwaitReady();
  Deploy("web", 1, R"({"metadata": {"annotations": {
                        "deployment-controller.io/on-failure": "undo"}}})");
  tenant.AwaitReason("web", kLastGoodRevision, "RolloutCompleted");

  ExpectToBeNamed({{"volume-error", "NotReady", "none of its containers has started"},
                   {"create-error", "CreateContainerError", "cannot load seccomp profile"},
                   {"liveness-error", "CrashLoopBackOff", "exit code 143"}});
  EXPECT_TRUE(Eventually([&] { return Mentions(daemon.Log(), "may not list Events"); }));

  tenant.SetImage("web", kWithoutVolume, kShortDeadline);
  Await("the undo", [&] { return ImageOf(tenant.Deployment("web")) == "app:1"; });
  tenant.AwaitComplete("web");
  EXPECT_NE(tenant.Reason("web", kLastFailure), "");
  EXPECT_TRUE(daemon.IsReady());
  for (const AuditedWrite& write : plane.WritesBy(earlier)) {
    EXPECT_NE(write.http_status, 403) << write.verb << " " << write.resource;
  }
}

TEST_F(Cause, AStallAndAMissedDeadlineAreLoggedAsWarnings) {
  const Daemon& daemon = StartDaemon({"-v=0", "--minloglevel=1"});
  tenant.Create("web", 1, kUnpullable, kShortDeadline);
  for (const char* reason : {"ImagePullBackOff", kTimedOut}) {
    const std::string text = tenant.ns() + "/web: " + reason + ": ";
    Await(text, [&] { return Mentions(daemon.Log(), text); });
    // Each line of the log begins with the first letter of its level.
    const std::string log = '\n' + daemon.Log();
    EXPECT_EQ(log[log.rfind('\n', log.find(text)) + 1], 'W') << log;
  }
}

}  // namespace
}  // namespace kube::test
