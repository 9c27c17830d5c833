#include "test/benchmark/objects/service.h"

#include <utility>

#include "apps/meta.h"
#include "rollout/annotations.h"
#include "rollout/conditions.h"
#include "test/benchmark/objects/message.h"
#include "test/benchmark/objects/pod_spec.h"

namespace deployment_controller::bench {
namespace {

constexpr int kSurge = 3;  // 25% of the replicas, rounded up.

std::string Padded(uint64_t number, size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - digits.size(), '0') + digits;
}

Message LongAgo() { return Message().Add(1, 1'700'000'000); }

std::string HashOf(int revision) { return "7c9d5f6b8" + std::to_string(revision); }

// As the map `field`. All services share one of the two, as those of one Helm chart do.
Message SelectorLabels(uint32_t field, const Service& service) {
  return Message()
      .Put(field, "app.kubernetes.io/instance", service.name)
      .Put(field, "app.kubernetes.io/name", "storefront");
}

// These return parts of an ObjectMeta.

Message Labels(const Service& service) {
  return SelectorLabels(11, service)
      .Put(11, "app.kubernetes.io/part-of", "shop")
      .Put(11, "environment", "production");
}

Message LabelsOfRevision(const Service& service, int revision) {
  return Labels(service).Put(11, apps::kHashLabel, HashOf(revision));
}

Message Annotations(const Service& service, int revision) {
  return Message()
      .Put(12, rollout::kRevision, std::to_string(revision))
      .Put(12, "meta.helm.sh/release-name", service.name)
      .Put(12, "meta.helm.sh/release-namespace", service.ns);
}

Message Identity(const std::string& ns, const std::string& name, const Stored& stored) {
  Message metadata = Message().Add(1, name).Add(3, ns);
  if (stored.version == 0) return metadata;
  return metadata.Add(5, stored.uid)
      .Add(6, std::to_string(stored.version))
      .Add(7, 1)
      .Add(8, LongAgo());
}

Message Owner(std::string_view kind, std::string_view name, std::string_view uid) {
  if (uid.empty()) return {};
  return Message().Add(
      13,
      Message().Add(1, kind).Add(3, name).Add(4, uid).Add(5, "apps/v1").Add(6, true).Add(7, true));
}

Message ManagedFields(const Stored& stored) {
  const auto entry = [](std::string_view manager, const std::string& fields) {
    return Message()
        .Add(1, manager)
        .Add(2, "Update")
        .Add(4, LongAgo())
        .Add(6, "FieldsV1")
        .Add(7, Message().Add(1, fields));
  };
  // One size serves all three kinds: nearly all of it is the pod's spec.
  static const Message managed =
      Message()
          .Add(17, entry("helm", PodSpecFields()))
          .Add(17, entry("kube-controller-manager", RunningStatusFields()).Add(8, "status"));
  return stored.version == 0 ? Message() : managed;
}

Message TrueCondition(std::string_view type, std::string_view reason, std::string_view message) {
  return Message()
      .Add(1, type)
      .Add(2, "True")
      .Add(4, reason)
      .Add(5, message)
      .Add(6, LongAgo())
      .Add(7, LongAgo());
}

std::string Object(const Message& metadata, const Message& spec, const Message& status) {
  return Message().Add(1, metadata).Add(2, spec).Add(3, status).bytes();
}

}  // namespace

Service::Service(std::string in_namespace, int number)
    : ns(std::move(in_namespace)), name("storefront-api-" + Padded(number, 6)) {}

std::string Service::Deployment(const Stored& stored) const {
  const Message quarter = Message().Add(1, 1).Add(3, "25%");
  const Message spec =
      Message()
          .Add(1, kReplicas)
          .Add(2, SelectorLabels(1, *this))
          .Add(3, Message().Add(1, Labels(*this)).Add(2, PodSpec(kRevisions)))
          .Add(4,
               Message().Add(1, "RollingUpdate").Add(2, Message().Add(1, quarter).Add(2, quarter)))
          .Add(6, 10)    // revisionHistoryLimit
          .Add(9, 600);  // progressDeadlineSeconds

  Message status = Message().Add(1, 1);
  for (const uint32_t count : {2, 3, 4, 7}) status.Add(count, kReplicas);
  status.Add(6, TrueCondition(rollout::kAvailable, "MinimumReplicasAvailable",
                              "Deployment has minimum availability."));
  status.Add(6, TrueCondition(rollout::kProgressing, rollout::kNewReplicaSetAvailable,
                              "ReplicaSet \"" + ReplicaSetName(kRevisions) +
                                  "\" has successfully progressed."));
  return Object(Identity(ns, name, stored)
                    .Merge(Labels(*this))
                    .Merge(Annotations(*this, kRevisions))
                    .Merge(ManagedFields(stored)),
                spec, status);
}

std::string Service::ReplicaSetName(int revision) const { return name + '-' + HashOf(revision); }

std::string Service::ReplicaSet(int revision, std::string_view owner_uid,
                                const Stored& stored) const {
  const int size = revision == kRevisions ? kReplicas : 0;
  const Message labels = LabelsOfRevision(*this, revision);
  const Message spec =
      Message()
          .Add(1, size)
          .Add(2, SelectorLabels(1, *this).Put(1, apps::kHashLabel, HashOf(revision)))
          .Add(3, Message().Add(1, labels).Add(2, PodSpec(revision)));

  Message status = Message().Add(3, 1);
  for (const uint32_t count : {1, 2, 4, 5}) status.Add(count, size);
  return Object(Identity(ns, ReplicaSetName(revision), stored)
                    .Merge(labels)
                    .Put(12, rollout::kDesiredReplicas, std::to_string(kReplicas))
                    .Put(12, rollout::kMaxReplicas, std::to_string(kReplicas + kSurge))
                    .Merge(Annotations(*this, revision))
                    .Merge(Owner("Deployment", name, owner_uid))
                    .Merge(ManagedFields(stored)),
                spec, status);
}

std::string Service::PodName(int number) const {
  return ReplicaSetName(kRevisions) + '-' + Padded(number, 5);
}

std::string Service::Pod(int number, std::string_view owner_uid, const Stored& stored,
                         std::string_view status_message) const {
  static const Message spec = PodSpec(kRevisions).Add(10, "node");
  return Object(Identity(ns, PodName(number), stored)
                    .Merge(LabelsOfRevision(*this, kRevisions))
                    .Merge(Owner("ReplicaSet", ReplicaSetName(kRevisions), owner_uid))
                    .Merge(ManagedFields(stored)),
                spec, RunningStatus(kRevisions, LongAgo(), status_message));
}

std::string UidOf(uint64_t serial) { return "5e771ed0-0000-4000-8000-" + Padded(serial, 12); }

}  // namespace deployment_controller::bench
