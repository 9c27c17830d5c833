#include "test/benchmark/objects/service.h"

#include <utility>

#include "apps/meta.h"
#include "apps/pod_template.h"
#include "rollout/identity/new_replica_set.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_record.h"
#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "test/benchmark/objects/message.h"
#include "test/benchmark/objects/pod_spec.h"

namespace deployment_controller::bench {
namespace {

using proto::ObjectMeta;

constexpr int kSurge = 3;  // 25% of the replicas, rounded up.
constexpr int kStable = Service::kRevisions - 1;
constexpr std::chrono::hours kHold(24);

int SizeOf(const Service& service, int revision) {
  if (!service.held_since) return revision == Service::kRevisions ? Service::kReplicas : 0;
  if (revision == Service::kRevisions) return 1;
  return revision == kStable ? Service::kReplicas - 1 : 0;
}

std::string Padded(uint64_t number, size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - digits.size(), '0') + digits;
}

Message LongAgo() { return Message().Add(proto::Time::kSeconds, 1'700'000'000); }

Settings SettingsOf(const Service& service) { return {service.name, service.settings}; }

std::string HashOf(int revision) { return "7c9d5f6b8" + std::to_string(revision); }

// The two labels that select a service's pods, as entries of the map `field`. The second label is
// the same for all services, as it is for the releases of one Helm chart.
Message SelectorLabels(uint32_t field, const Service& service) {
  return Message()
      .Put(field, "app.kubernetes.io/instance", service.name)
      .Put(field, "app.kubernetes.io/name", "storefront");
}

// The functions from here to ManagedFields return parts of an ObjectMeta.

Message Labels(const Service& service) {
  return SelectorLabels(ObjectMeta::kLabels, service)
      .Put(ObjectMeta::kLabels, "app.kubernetes.io/part-of", "shop")
      .Put(ObjectMeta::kLabels, "environment", "production");
}

Message LabelsOfRevision(const Service& service, int revision) {
  return Labels(service).Put(ObjectMeta::kLabels, apps::kHashLabel, HashOf(revision));
}

Message Annotations(const Service& service, int revision) {
  Message config;
  if (SettingsOf(service).HasCopies())
    config.Put(ObjectMeta::kAnnotations, rollout::kConfig, "all");
  return config.Put(ObjectMeta::kAnnotations, rollout::kRevision, std::to_string(revision))
      .Put(ObjectMeta::kAnnotations, "meta.helm.sh/release-name", service.name)
      .Put(ObjectMeta::kAnnotations, "meta.helm.sh/release-namespace", service.ns);
}

// What the daemon has stored on a Deployment by the time that its copies are rolled out.
Message ConfigRecord(const Service& service) {
  const Settings settings = SettingsOf(service);
  if (!settings.HasCopies()) return {};
  const apps::TemplateDigest copies =
      apps::TemplateDigest().With(settings.InRevision(Service::kRevisions));
  return Message().Put(ObjectMeta::kAnnotations, rollout::kObservedConfig,
                       rollout::ShortHash(copies.ToString()));
}

Message PlanAnnotation(const Service& service) {
  if (!service.held_since) return {};
  return Message().Put(ObjectMeta::kAnnotations, rollout::kCanaryPlan, "10% 24h, 50% manual");
}

// What the daemon has stored on a ReplicaSet by the time that a plan holds.
Message PlanRecords(const Service& service, int revision) {
  Message records = PlanAnnotation(service);
  if (!service.held_since || revision < kStable) return records;
  const auto put = [&](std::string_view key, std::string_view value) {
    records.Put(ObjectMeta::kAnnotations, key,
                rollout::OwnAnnotationValue(service.ReplicaSetName(revision), value));
  };
  if (revision == kStable) {
    put(rollout::kGoodRevision, "last");
    const rollout::CanaryRecord released{.place = {.revision = revision},
                                         .stage = rollout::Stage::kDone,
                                         .standing = rollout::Standing::kGood,
                                         .before_plan = kStable};
    put(rollout::kCanaryState, released.ToString());
    return records;
  }
  const rollout::CanaryRecord record{.place = {.revision = revision},
                                     .stage = rollout::Stage::kHolding,
                                     .before_plan = kStable,
                                     .stable = service.ReplicaSetName(kStable),
                                     .steps = 2,
                                     .size = "10%",
                                     .hold = "24h",
                                     .held = {.since = *service.held_since},
                                     .replicas = Service::kReplicas};
  put(rollout::kCanaryState, record.ToString());
  return records;
}

Message Identity(const std::string& ns, const std::string& name, const Stored& stored) {
  Message metadata = Message().Add(ObjectMeta::kName, name).Add(ObjectMeta::kNamespace, ns);
  if (stored.version == 0) return metadata;
  return metadata.Add(ObjectMeta::kUid, stored.uid)
      .Add(ObjectMeta::kResourceVersion, std::to_string(stored.version))
      .Add(ObjectMeta::kGeneration, 1)
      .Add(ObjectMeta::kCreationTimestamp, LongAgo());
}

Message Owner(std::string_view kind, std::string_view name, std::string_view uid,
              bool controls = true) {
  if (uid.empty()) return {};
  using Fields = proto::OwnerReference;
  const Message reference = Message()
                                .Add(Fields::kKind, kind)
                                .Add(Fields::kName, name)
                                .Add(Fields::kUid, uid)
                                .Add(Fields::kApiVersion, "apps/v1")
                                .Add(Fields::kController, controls)
                                .Add(Fields::kBlockOwnerDeletion, controls);
  return Message().Add(ObjectMeta::kOwnerReferences, reference);
}

Message ManagedFields(const Stored& stored) {
  using Entry = proto::ManagedFieldsEntry;
  const auto entry = [](std::string_view manager, const std::string& fields) {
    return Message()
        .Add(Entry::kManager, manager)
        .Add(Entry::kOperation, "Update")
        .Add(Entry::kTime, LongAgo())
        .Add(Entry::kFieldsType, "FieldsV1")
        .Add(Entry::kFieldsV1, Message().Add(proto::FieldsV1::kRaw, fields));
  };
  // Deployments, ReplicaSets and pods all get these entries. Real ones differ little in size,
  // because the pod's spec is nearly all of each.
  static const Message managed =
      Message()
          .Add(ObjectMeta::kManagedFields, entry("helm", PodSpecFields()))
          .Add(ObjectMeta::kManagedFields, entry("kube-controller-manager", RunningStatusFields())
                                               .Add(Entry::kSubresource, "status"));
  return stored.version == 0 ? Message() : managed;
}

Message TrueCondition(std::string_view type, std::string_view reason, std::string_view message) {
  using Fields = proto::DeploymentCondition;
  return Message()
      .Add(Fields::kType, type)
      .Add(Fields::kStatus, "True")
      .Add(Fields::kReason, reason)
      .Add(Fields::kMessage, message)
      .Add(Fields::kLastUpdateTime, LongAgo())
      .Add(Fields::kLastTransitionTime, LongAgo());
}

// The conditions of a Deployment's status.
Message Conditions(const Service& service) {
  Message status;
  const auto add = [&](std::string_view type, std::string_view reason, const std::string& text) {
    status.Add(proto::DeploymentStatus::kConditions, TrueCondition(type, reason, text));
  };
  const auto named = [&](int revision) {
    return "ReplicaSet \"" + service.ReplicaSetName(revision) + '"';
  };
  add(rollout::kAvailable, "MinimumReplicasAvailable", "Deployment has minimum availability.");
  if (!service.held_since) {
    add(rollout::kProgressing, rollout::kNewReplicaSetAvailable,
        named(Service::kRevisions) + " has successfully progressed.");
    return status;
  }
  add(rollout::kProgressing, "ReplicaSetUpdated", named(Service::kRevisions) + " is progressing.");
  add(rollout::kLastGoodRevision, "RolloutCompleted",
      named(kStable) + " is the last good revision.");
  add(rollout::kCanary, "Baking",
      "Revision " + std::to_string(Service::kRevisions) + " is at step 1 of 2 (10% 24h) until " +
          kube::api::FormatTimestamp(*service.held_since + kHold) + '.');
  return status;
}

Message Template(const Message& labels, int revision, const std::vector<std::string>& config_maps) {
  return Message()
      .Add(proto::PodTemplateSpec::kMetadata, labels)
      .Add(proto::PodTemplateSpec::kSpec, PodSpec(revision, config_maps));
}

Message DefaultStrategy() {
  using Rolling = proto::RollingUpdateDeployment;
  const Message quarter =
      Message().Add(proto::IntOrString::kType, 1).Add(proto::IntOrString::kStrVal, "25%");
  return Message()
      .Add(proto::DeploymentStrategy::kType, "RollingUpdate")
      .Add(proto::DeploymentStrategy::kRollingUpdate,
           Message().Add(Rolling::kMaxUnavailable, quarter).Add(Rolling::kMaxSurge, quarter));
}

std::string Object(const Message& metadata, const Message& spec, const Message& status) {
  return Message()
      .Add(proto::Object::kMetadata, metadata)
      .Add(proto::Object::kSpec, spec)
      .Add(proto::Object::kStatus, status)
      .bytes();
}

}  // namespace

Service::Service(std::string in_namespace, int number)
    : ns(std::move(in_namespace)), name("storefront-api-" + Padded(number, 6)) {}

std::string Service::Deployment(const Stored& stored) const {
  using Spec = proto::DeploymentSpec;
  using Status = proto::DeploymentStatus;
  const Message spec =
      Message()
          .Add(Spec::kReplicas, kReplicas)
          .Add(Spec::kSelector, SelectorLabels(proto::LabelSelector::kMatchLabels, *this))
          .Add(Spec::kTemplate,
               Template(Labels(*this), kRevisions, SettingsOf(*this).InDeployment()))
          .Add(Spec::kStrategy, DefaultStrategy())
          .Add(Spec::kRevisionHistoryLimit, 10)
          .Add(Spec::kProgressDeadlineSeconds, 600);

  const Message status = Message()
                             .Add(Status::kObservedGeneration, 1)
                             .Add(Status::kReplicas, kReplicas)
                             .Add(Status::kUpdatedReplicas, SizeOf(*this, kRevisions))
                             .Add(Status::kAvailableReplicas, kReplicas)
                             .Add(Status::kReadyReplicas, kReplicas)
                             .Merge(Conditions(*this));
  return Object(Identity(ns, name, stored)
                    .Merge(Labels(*this))
                    .Merge(PlanAnnotation(*this))
                    .Merge(ConfigRecord(*this))
                    .Merge(Annotations(*this, kRevisions))
                    .Merge(ManagedFields(stored)),
                spec, status);
}

std::string Service::ReplicaSetName(int revision) const { return name + '-' + HashOf(revision); }

std::string Service::ReplicaSet(int revision, std::string_view owner_uid,
                                const Stored& stored) const {
  using Spec = proto::ReplicaSetSpec;
  using Status = proto::ReplicaSetStatus;
  const int size = SizeOf(*this, revision);
  const Message labels = LabelsOfRevision(*this, revision);
  const Message selector =
      SelectorLabels(proto::LabelSelector::kMatchLabels, *this)
          .Put(proto::LabelSelector::kMatchLabels, apps::kHashLabel, HashOf(revision));
  const Message spec =
      Message()
          .Add(Spec::kReplicas, size)
          .Add(Spec::kSelector, selector)
          .Add(Spec::kTemplate, Template(labels, revision, SettingsOf(*this).InRevision(revision)));
  const Message status = Message()
                             .Add(Status::kObservedGeneration, 1)
                             .Add(Status::kReplicas, size)
                             .Add(Status::kFullyLabeledReplicas, size)
                             .Add(Status::kReadyReplicas, size)
                             .Add(Status::kAvailableReplicas, size);
  return Object(
      Identity(ns, ReplicaSetName(revision), stored)
          .Merge(labels)
          .Merge(PlanRecords(*this, revision))
          .Put(ObjectMeta::kAnnotations, rollout::kDesiredReplicas, std::to_string(kReplicas))
          .Put(ObjectMeta::kAnnotations, rollout::kMaxReplicas, std::to_string(kReplicas + kSurge))
          .Merge(Annotations(*this, revision))
          .Merge(Owner("Deployment", name, owner_uid))
          .Merge(ManagedFields(stored)),
      spec, status);
}

int Service::RevisionOfPod(int number) const {
  return number % kReplicas < SizeOf(*this, kRevisions) ? kRevisions : kStable;
}

std::string Service::PodName(int number) const {
  return ReplicaSetName(RevisionOfPod(number)) + '-' + Padded(number, 5);
}

std::string Service::Pod(int number, std::string_view owner_uid, const Stored& stored,
                         std::string_view status_message) const {
  static const Message last_spec = ScheduledPodSpec(kRevisions);
  static const Message stable_spec = ScheduledPodSpec(kStable);
  const int revision = RevisionOfPod(number);
  return Object(Identity(ns, PodName(number), stored)
                    .Merge(LabelsOfRevision(*this, revision))
                    .Merge(Owner("ReplicaSet", ReplicaSetName(revision), owner_uid))
                    .Merge(ManagedFields(stored)),
                revision == kRevisions ? last_spec : stable_spec,
                RunningStatus(revision, LongAgo(), status_message));
}

std::string Service::Namespace(const Stored& stored) const {
  return Object(Identity("", ns, stored), {}, {});
}

std::string Service::JobPod(int number, const Stored& stored) const {
  static const Message spec = ScheduledPodSpec(kRevisions);
  return Object(Identity(ns, name + "-report-" + Padded(number, 8), stored)
                    .Merge(Owner("Job", name + "-report", UidOf(number)))
                    .Merge(ManagedFields(stored)),
                spec, RunningStatus(kRevisions, LongAgo(), {}));
}

int Service::ConfigMapCount(Settings::Use use) {
  if (use == Settings::Use::kNone) return 0;
  if (use == Settings::Use::kPlain) return Settings::kOriginals;
  return 2 * Settings::kOriginals + (use == Settings::Use::kEdited ? kRevisions - 1 : 0);
}

std::string Service::ConfigMap(int number, const std::vector<std::string>& replica_sets,
                               const Stored& stored) const {
  const Settings own = SettingsOf(*this);
  if (number < Settings::kOriginals) {
    return Message()
        .Add(proto::Object::kMetadata,
             Identity(ns, own.OriginalName(number), stored).Merge(Labels(*this)))
        .Merge(own.Data(number, kRevisions))
        .bytes();
  }

  // The copies of the last revision are followed by those that only an earlier one has.
  const int earlier = number - 2 * Settings::kOriginals;
  const int which = earlier < 0 ? number - Settings::kOriginals : 0;
  const int revision = earlier < 0 ? kRevisions : earlier + 1;
  const std::string copy = own.CopyName(which, revision);
  Message metadata = Identity(ns, copy, stored);
  for (int each = 1; each <= kRevisions; ++each) {
    if (own.CopyName(which, each) != copy) continue;
    metadata.Merge(
        Owner("ReplicaSet", ReplicaSetName(each), replica_sets[each - 1], /*controls=*/false));
  }
  return Message()
      .Add(proto::Object::kMetadata, metadata)
      .Merge(own.Data(which, revision))
      .Add(proto::ConfigMap::kImmutable, true)
      .bytes();
}

std::string Service::UnusedConfigMap(int number, size_t bytes, const Stored& stored) const {
  return Message()
      .Add(proto::Object::kMetadata, Identity(ns, name + "-dashboard-" + Padded(number, 6), stored))
      .Put(proto::ConfigMap::kData, "dashboard.json", std::string(bytes, ' '))
      .bytes();
}

std::string UidOf(uint64_t serial) { return "5e771ed0-0000-4000-8000-" + Padded(serial, 12); }

}  // namespace deployment_controller::bench
