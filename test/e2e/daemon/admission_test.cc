// Clusters whose policies change or refuse what the controller submits.

#include <atomic>

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/webhook.h"

namespace kube::test {
namespace {

class Admission : public ClusterTest {
 protected:
  // Refuses one operation on the ReplicaSets of one image, until the test lifts the ban.
  Webhook::Policy Ban(const std::string& operation, const std::string& image, int status = 403) {
    return [=, this](const Json& request) -> Webhook::Verdict {
      if (lifted || TextAt(request, "/operation") != operation ||
          ImageOf(At(request, "/object")) != image) {
        return {};
      }
      ++refusals;
      return {.refusal = "change freeze", .refusal_status = status};
    };
  }

  std::atomic<bool> lifted = false;
  std::atomic<int> refusals = 0;
};

TEST_F(Admission, AnEditedTemplateGetsOneReplicaSetAlsoAfterARestart) {
  const Webhook webhook(plane, tenant.ns(), InjectSidecar);
  Daemon& first = StartDaemon();
  Deploy("web", 1);
  const std::vector<Json> made = tenant.ReplicaSets("web");
  ASSERT_EQ(made.size(), 1);
  EXPECT_EQ(TextAt(made[0], "/spec/template/spec/containers/1/name"), "sidecar");
  tenant.AwaitEvent("web", "admission");
  first.Kill();

  StartDaemon();
  for (const char* image : {"app:2", "app:1"}) {
    tenant.SetImage("web", image);
    tenant.AwaitComplete("web");
    EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{image, 1}}));
  }
  EXPECT_EQ(tenant.ReplicaSets("web").size(), 2);
}

TEST_F(Admission, ARefusedCreateIsShownTimesOutAndIsRetried) {
  const Webhook webhook(plane, tenant.ns(), Ban("CREATE", "app:2"));
  StartDaemon();
  Deploy("web", 1);

  tenant.SetImage("web", "app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "WriteRefused"), "change freeze"));
  tenant.AwaitReason("web", kProgressing, "ReplicaSetCreateError");
  tenant.AwaitEvent("web", "change freeze");
  tenant.AwaitObserved("web");

  tenant.Edit("web", kShortDeadline);
  tenant.AwaitReason("web", kProgressing, kTimedOut);
  const int before = refusals;
  Await("another try", [&] { return refusals > before; });
  EXPECT_EQ(tenant.Reason("web", kProgressing), kTimedOut);

  lifted = true;
  tenant.AwaitComplete("web");
  tenant.AwaitReason("web", kStalled, "");
}

// A webhook chooses its status, and 409 looks like a lost race.
class AdmissionStatus : public Admission, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Admission, AdmissionStatus, testing::Values(403, 409));

TEST_P(AdmissionStatus, ARefusedScaleDownIsShownAndRetried) {
  StartDaemon();
  Deploy("web", 1);
  const Webhook webhook(plane, tenant.ns(), Ban("UPDATE", "app:1", GetParam()));

  tenant.SetImage("web", "app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "WriteRefused"), "change freeze"));
  EXPECT_EQ(tenant.ActiveSizes("web"), (Sizes{{"app:1", 1}, {"app:2", 1}}));

  lifted = true;
  tenant.AwaitComplete("web");
  tenant.AwaitReason("web", kStalled, "");
}

}  // namespace
}  // namespace kube::test
