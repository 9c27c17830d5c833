#include <gtest/gtest.h>

#include "apps/deployment.h"
#include "apps/field_numbers.h"
#include "apps/pod.h"
#include "apps/replica_set.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::apps {
namespace {

using fixtures::Bytes;
using fixtures::MapEntry;
using fixtures::Number;

std::string Metadata(const std::string& more = {}) {
  using Meta = proto::ObjectMeta;
  return Bytes(proto::Object::kMetadata,
               Bytes(Meta::kName, "web") + Bytes(Meta::kNamespace, "default") +
                   Bytes(Meta::kUid, "u") + Bytes(Meta::kResourceVersion, "7") + more);
}

std::string OwnedBy(std::string_view kind, bool controller) {
  using Owner = proto::OwnerReference;
  return Bytes(proto::ObjectMeta::kOwnerReferences,
               Bytes(Owner::kKind, kind) + Bytes(Owner::kName, "owner") + Bytes(Owner::kUid, "o") +
                   Number(Owner::kController, controller));
}

std::string StatusManagedBy(std::string_view manager, std::string_view fields) {
  using Entry = proto::ManagedFieldsEntry;
  return Bytes(proto::ObjectMeta::kManagedFields,
               Bytes(Entry::kManager, manager) +
                   Bytes(Entry::kFieldsV1, Bytes(proto::FieldsV1::kRaw, fields)) +
                   Bytes(Entry::kSubresource, "status"));
}

std::string DeploymentBytes() {
  using proto::IntOrString;
  using Rolling = proto::RollingUpdateDeployment;
  using Spec = proto::DeploymentSpec;
  using Status = proto::DeploymentStatus;
  const std::string metadata =
      MapEntry(proto::ObjectMeta::kAnnotations, kLastAppliedAnnotation, "{}") +
      MapEntry(proto::ObjectMeta::kAnnotations, "note", "x") +
      StatusManagedBy("them", R"({"f:status":{"f:observedGeneration":{}}})") +
      StatusManagedBy("us", R"({"f:status":{"f:conditions":{}}})");
  const std::string percent =
      Number(IntOrString::kType, 1) + Bytes(IntOrString::kStrVal, "99999999999999999999%");
  const std::string rolling = Bytes(Rolling::kMaxUnavailable, Number(IntOrString::kIntVal, 4)) +
                              Bytes(Rolling::kMaxSurge, percent);
  const std::string spec =
      Number(Spec::kReplicas, 3) +
      Bytes(Spec::kSelector, MapEntry(proto::LabelSelector::kMatchLabels, "app", "web")) +
      Bytes(Spec::kTemplate, fixtures::PodTemplate("v1")) +
      Bytes(Spec::kStrategy, Bytes(proto::DeploymentStrategy::kRollingUpdate, rolling)) +
      Number(Spec::kRevisionHistoryLimit, INT32_MAX) +
      Number(Spec::kProgressDeadlineSeconds, INT32_MAX);
  const std::string status =
      Number(Status::kObservedGeneration, 5) + Number(Status::kAvailableReplicas, 2) +
      Bytes(Status::kConditions, Bytes(proto::DeploymentCondition::kType, "Available"));
  return Metadata(metadata) + Bytes(proto::Object::kSpec, spec) +
         Bytes(proto::Object::kStatus, status);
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
  const std::string spec = Bytes(proto::ReplicaSetSpec::kTemplate, "\xff\xff");
  const auto damaged =
      ReplicaSet::Decode(Metadata(OwnedBy("Deployment", true)) + Bytes(proto::Object::kSpec, spec));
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

TEST(Decode, StoresAnOwnersNameOnlyIfThePodsNameDoesNotGiveIt) {
  for (const std::string_view name :
       {"owner-x7k2p", "ownex7k2p", "other-x7k2p", "owner-1-x7k2p", "-"}) {
    const std::string metadata =
        Bytes(proto::ObjectMeta::kName, name) + OwnedBy("ReplicaSet", true);
    const Pod pod = *Pod::Decode(Bytes(proto::Object::kMetadata, metadata));
    EXPECT_EQ(pod.OwnerName(), "owner") << name;
    EXPECT_EQ(pod.unusual_owner_name.empty(), name == "owner-x7k2p") << name;
  }
}

Pod PodWith(const std::string& status) {
  return *Pod::Decode(Metadata() + Bytes(proto::Object::kStatus, status));
}

std::string OfContainer(const std::string& status) {
  return Bytes(proto::PodStatus::kContainerStatuses, status);
}

std::string OfInitContainer(const std::string& status) {
  return Bytes(proto::PodStatus::kInitContainerStatuses, status);
}

std::string State(uint32_t which, const std::string& fields) {
  return Bytes(proto::ContainerStatus::kState, Bytes(which, fields));
}

std::string TimeAt(int64_t seconds) { return Number(proto::Time::kSeconds, seconds); }

std::string Waiting(std::string_view reason, std::string_view message) {
  using Fields = proto::ContainerStateWaiting;
  return Bytes(proto::ContainerStatus::kName, "main") +
         State(proto::ContainerState::kWaiting,
               Bytes(Fields::kReason, reason) + Bytes(Fields::kMessage, message));
}

std::string LastRun(int64_t seconds) {
  using Fields = proto::ContainerStateTerminated;
  const std::string terminated =
      Number(Fields::kExitCode, 137) + Bytes(Fields::kReason, "OOMKilled") +
      Bytes(Fields::kStartedAt, TimeAt(1000)) + Bytes(Fields::kFinishedAt, TimeAt(1000 + seconds));
  return Bytes(proto::ContainerStatus::kLastState,
               Bytes(proto::ContainerState::kTerminated, terminated));
}

TEST(Decode, FindsAPodsMostSeriousTrouble) {
  const std::string crashing = Waiting("CrashLoopBackOff", "back-off 10s") + LastRun(1);
  EXPECT_EQ(*PodWith(OfInitContainer(crashing)).trouble,
            (Trouble{Trouble::Kind::kCrash, "main", "OOMKilled, exit code 137", true}));
  EXPECT_EQ(
      PodWith(OfContainer(crashing) + OfContainer(Waiting("ErrImagePull", "no"))).trouble->kind,
      Trouble::Kind::kImagePull);
  EXPECT_EQ(PodWith(Bytes(proto::PodStatus::kPhase, "Failed") + OfContainer(crashing)).trouble,
            nullptr);

  const std::string init_succeeded = State(proto::ContainerState::kTerminated,
                                           Number(proto::ContainerStateTerminated::kExitCode, 0)) +
                                     LastRun(1);
  EXPECT_EQ(PodWith(OfInitContainer(init_succeeded)).trouble, nullptr);

  const std::string running_again =
      State(proto::ContainerState::kRunning,
            Bytes(proto::ContainerStateRunning::kStartedAt, TimeAt(2000))) +
      LastRun(30);
  EXPECT_EQ(PodWith(OfContainer(running_again)).trouble->proven_at.time_since_epoch().count(),
            2060);
}

TEST(Decode, DoesNotCountALongerBackOffAsAChange) {
  const auto crashing = [](std::string_view message) {
    return PodWith(OfContainer(Waiting("CrashLoopBackOff", message) + LastRun(1)));
  };
  EXPECT_TRUE(Pod::Unchanged(crashing("back-off 10s"), crashing("back-off 20s")));
  EXPECT_FALSE(Pod::Unchanged(crashing(""), PodWith("")));
}

}  // namespace
}  // namespace deployment_controller::apps
