#include <gtest/gtest.h>

#include <limits>

#include "apps/pod.h"
#include "apps/replica_set.h"

namespace deployment_controller::apps {
namespace {

Timestamp SecondsAfterEpoch(int64_t seconds) { return Timestamp(std::chrono::seconds(seconds)); }

kube::api::Identity UnnamedIdentity(std::string_view uid) {
  return {.uid = kube::api::Uid(uid),
          .version = kube::api::ResourceVersion("12345678901234567890")};
}

TEST(Packing, KeepsEveryFieldOfAPod) {
  const Trouble trouble{Trouble::Kind::kCrash,
                        "server",
                        std::string(300, 'x'),
                        true,
                        SecondsAfterEpoch(3),
                        "reason",
                        Trouble::Kind::kImagePull,
                        "as a crash",
                        {"sidecar", "a gate", true, false},
                        Trouble::Loop::kBackingOff};
  const Pod pod{UnnamedIdentity("5e771ed0-00ff-4000-8000-0123456789ab"),
                kube::api::Uid("owner"),
                "web",
                SecondsAfterEpoch(-62'135'596'800),
                SecondsAfterEpoch(253'402'300'799),
                true,
                false,
                true,
                std::make_shared<Trouble>(trouble)};
  EXPECT_EQ(Pod::Unpack(pod.Pack()), pod);
  EXPECT_EQ(Pod::Unpack(pod.Pack()).OwnerName(), "web");
  EXPECT_EQ(Pod::Unpack(Pod().Pack()), Pod());
}

TEST(Packing, KeepsEveryFieldOfAReplicaSet) {
  const ReplicaSet replica_set{
      UnnamedIdentity("uid"),
      std::numeric_limits<int64_t>::max(),
      SecondsAfterEpoch(1),
      true,
      false,
      kube::api::Uid("ffffffff-ffff-ffff-ffff-ffffffffffff"),
      {{"app", "web"}, {"pod-template-hash", ""}},
      {{"note", std::string(70'000, '\0')}},
      std::numeric_limits<int32_t>::max(),
      -1,
      {std::numeric_limits<uint64_t>::max(), {1ULL << 63U, 0}},
      {"web-a-copy-000000000000-000000", "web-ab-copy-0123456789ab-cdef01",
       "x-copy-ffffffffffff-cdef01"},
      true,
      SecondsAfterEpoch(8),
      {2, 3, 4, 5, 0, {{"a", "b", "c", "d", SecondsAfterEpoch(6), SecondsAfterEpoch(7)}, {}}}};
  EXPECT_EQ(ReplicaSet::Unpack(replica_set.Pack()), replica_set);
  EXPECT_EQ(ReplicaSet::Unpack(ReplicaSet().Pack()), ReplicaSet());
}

TEST(TrimForCache, DropsOnlyATemplateThatNothingIsAboutToNeed) {
  const struct {
    const char* name;
    int64_t observed_generation;
    int32_t replicas, updated;
    const char* pod_template;
    bool dropped;
  } cases[] = {
      {"settled", 2, 3, 3, "bytes", true},
      {"in mid-rollout", 2, 3, 1, "bytes", true},
      {"at zero replicas", 2, 0, 0, "bytes", true},
      {"just edited", 1, 3, 3, "bytes", false},
      {"without a ReplicaSet", 2, 3, 0, "bytes", false},
      {"with a key of ours", 2, 3, 3, "deployment-controller.io/canary", false},
  };
  for (const auto& c : cases) {
    Deployment deployment{.generation = 2,
                          .replicas = c.replicas,
                          .pod_template = c.pod_template,
                          .digest = {.outline = 7},
                          .status = {c.observed_generation, {.updated = c.updated}}};
    Deployment want = deployment;
    if (c.dropped) want.pod_template.clear();
    deployment.TrimForCache();
    EXPECT_EQ(deployment, want) << c.name;
  }
}

TEST(Packing, KeepsEveryFieldOfADeployment) {
  const Conditions conditions = {
      {"Available", "True", "MinimumReplicasAvailable", "Deployment has minimum availability.",
       SecondsAfterEpoch(2), SecondsAfterEpoch(3)},
      {"example.com/Own", "", "Available", std::string(300, 'x')}};
  const Deployment deployment{UnnamedIdentity("uid"),
                              9,
                              SecondsAfterEpoch(1),
                              true,
                              false,
                              {{"note", "text"}},
                              3,
                              {{{"app", "web"}}, {{"tier", "In", {"a", "b"}}}},
                              std::string("by\0tes", 6),
                              {1, {2, 3}},
                              ConfigUse::Unpack("use"),
                              true,
                              {25, true},
                              {-1, false},
                              10,
                              0,
                              true,
                              std::chrono::seconds(600),
                              {"spec.strategy", 7},
                              {8, {1, 2, 3, 4, 5, 6}, 2, conditions},
                              "kube-controller-manager",
                              true,
                              TemplateWriter::kHelm};
  EXPECT_EQ(Deployment::Unpack(deployment.Pack()), deployment);
  EXPECT_EQ(Deployment::Unpack(Deployment().Pack()), Deployment());
}

TEST(Packing, KeepsAUidThatOnlyResemblesAUuid) {
  for (const std::string_view uid :
       {"00000000-0000-0000-0000-000000000000", "5E771ED0-00FF-4000-8000-0123456789AB",
        "5e771ed0+00ff+4000+8000+0123456789ab", "5e771ed0-00ff-4000-8000-0123456789a\xff",
        "sixteen-letters!", ""}) {
    EXPECT_EQ(Pod::Unpack(Pod{.id = UnnamedIdentity(uid)}.Pack()).id.uid.ToString(), uid);
  }
}

}  // namespace
}  // namespace deployment_controller::apps
