#include <gtest/gtest.h>

#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::apps {
namespace {

using fixtures::Bytes;
using fixtures::MapEntry;
using fixtures::Number;

std::string Metadata(const std::string& more = {}) {
  return Bytes(1, Bytes(1, "web") + Bytes(3, "default") + Bytes(5, "u") + Bytes(6, "7") + more);
}

std::string OwnedBy(std::string_view kind, bool controller) {
  return Bytes(13, Bytes(1, kind) + Bytes(3, "owner") + Bytes(4, "o") + Number(6, controller));
}

std::string DeploymentBytes() {
  const std::string percent = Number(1, 1) + Bytes(3, "99999999999999999999%");
  const auto managed = [](std::string_view manager, std::string_view fields) {
    return Bytes(17, Bytes(1, manager) + Bytes(7, Bytes(1, fields)) + Bytes(8, "status"));
  };
  return Metadata(MapEntry(12, kLastAppliedAnnotation, "{}") + MapEntry(12, "note", "x") +
                  managed("them", R"({"f:status":{"f:observedGeneration":{}}})") +
                  managed("us", R"({"f:status":{"f:conditions":{}}})")) +
         Bytes(2, Number(1, 3) + Bytes(2, MapEntry(1, "app", "web")) +
                      Bytes(3, fixtures::PodTemplate("v1")) +
                      Bytes(4, Bytes(2, Bytes(1, Number(2, 4)) + Bytes(2, percent))) +
                      Number(6, INT32_MAX) + Number(9, INT32_MAX)) +
         Bytes(3, Number(1, 5) + Number(4, 2) + Bytes(6, Bytes(1, "Available")));
}

TEST(Decode, ProjectsADeployment) {
  const Deployment deployment = *Deployment::Decode(DeploymentBytes());
  EXPECT_FALSE(deployment.undecodable);
  EXPECT_EQ(deployment.id.Key(), "default/web");
  EXPECT_EQ(deployment.annotations, (StringMap{{"note", "x"}}));
  EXPECT_EQ(deployment.max_unavailable, (CountOrPercent{4, false}));
  EXPECT_EQ(deployment.max_surge, (CountOrPercent{INT32_MAX, true}));
  EXPECT_EQ(deployment.history_limit, std::nullopt);
  EXPECT_EQ(deployment.deadline, std::nullopt);
  EXPECT_EQ(deployment.status.counts.available, 2);
  EXPECT_EQ(deployment.observed_by, "them");
}

TEST(Decode, KeepsANamedObjectThatIsDamagedAndMarksIt) {
  const auto damaged =
      ReplicaSet::Decode(Metadata(OwnedBy("Deployment", true)) + Bytes(2, Bytes(3, "\xff\xff")));
  EXPECT_TRUE(damaged->undecodable);
  EXPECT_EQ(damaged->owner, kube::api::Uid("o"));
  EXPECT_EQ(ReplicaSet::Decode("\xff\xff").error().code, kube::ErrorCode::kMalformed);
}

TEST(Decode, NeverTakesACutObjectForOneWithAnotherTemplate) {
  const std::string bytes = DeploymentBytes();
  const TemplateDigest digest = Deployment::Decode(bytes)->digest;
  for (size_t length = 0; length < bytes.size(); ++length) {
    const auto cut = Deployment::Decode(std::string_view(bytes).substr(0, length));
    EXPECT_TRUE(!cut || cut->undecodable || cut->digest == digest) << length;
  }
}

TEST(Decode, GivesAPodOnlyAControllingReplicaSetAsOwner) {
  EXPECT_EQ(Pod::Decode(Metadata(OwnedBy("ReplicaSet", true)))->OwnerName(), "owner");
  EXPECT_TRUE(Pod::Decode(Metadata(OwnedBy("ReplicaSet", false)))->owner.empty());
  EXPECT_TRUE(Pod::Decode(Metadata(OwnedBy("Job", true)))->owner.empty());
}

TEST(Decode, KeepsAnOwnersNameOnlyWhereThePodsOwnHidesIt) {
  for (const std::string_view name :
       {"owner-x7k2p", "ownex7k2p", "other-x7k2p", "owner-1-x7k2p", "-"}) {
    const Pod pod = *Pod::Decode(Bytes(1, Bytes(1, name) + OwnedBy("ReplicaSet", true)));
    EXPECT_EQ(pod.OwnerName(), "owner") << name;
    EXPECT_EQ(pod.unusual_owner_name.empty(), name == "owner-x7k2p") << name;
  }
}

Pod PodWith(const std::string& status) { return *Pod::Decode(Metadata() + Bytes(3, status)); }

std::string Waiting(std::string_view reason, std::string_view message) {
  return Bytes(1, "main") + Bytes(2, Bytes(1, Bytes(1, reason) + Bytes(2, message)));
}

std::string LastRun(int64_t seconds) {
  return Bytes(3, Bytes(3, Number(1, 137) + Bytes(3, "OOMKilled") + Bytes(5, Number(1, 1000)) +
                               Bytes(6, Number(1, 1000 + seconds))));
}

TEST(Decode, FindsAPodsGravestTrouble) {
  const std::string crashing = Waiting("CrashLoopBackOff", "back-off 10s") + LastRun(1);
  EXPECT_EQ(*PodWith(Bytes(10, crashing)).trouble,
            (Trouble{Trouble::Kind::kCrash, "main", "OOMKilled, exit code 137", true}));
  EXPECT_EQ(PodWith(Bytes(8, crashing) + Bytes(8, Waiting("ErrImagePull", "no"))).trouble->kind,
            Trouble::Kind::kImagePull);
  EXPECT_EQ(PodWith(Bytes(1, "Failed") + Bytes(8, crashing)).trouble, nullptr);

  const std::string init_succeeded = Bytes(2, Bytes(3, Number(1, 0))) + LastRun(1);
  EXPECT_EQ(PodWith(Bytes(10, init_succeeded)).trouble, nullptr);

  const std::string running_again = Bytes(2, Bytes(2, Bytes(1, Number(1, 2000)))) + LastRun(30);
  EXPECT_EQ(PodWith(Bytes(8, running_again)).trouble->proven_at.time_since_epoch().count(), 2060);
}

TEST(Decode, TakesALongerBackOffForNoChangeOfThePod) {
  const auto crashing = [](std::string_view message) {
    return PodWith(Bytes(8, Waiting("CrashLoopBackOff", message) + LastRun(1)));
  };
  EXPECT_TRUE(Pod::Unchanged(crashing("back-off 10s"), crashing("back-off 20s")));
  EXPECT_FALSE(Pod::Unchanged(crashing(""), PodWith("")));
}

}  // namespace
}  // namespace deployment_controller::apps
