#include "apps/replica_set.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "apps/config_references.h"
#include "apps/field_numbers.h"
#include "apps/managed_fields.h"
#include "apps/object_decoder.h"

namespace deployment_controller::apps {
namespace {

using protozero::pbf_writer;
using wire::Field;
using wire::ForEachField;

Condition ReplicaSetConditionOf(std::string_view bytes) {
  using Fields = proto::ReplicaSetCondition;
  Condition condition;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kType) condition.type = field.Bytes();
    if (field.number == Fields::kStatus) condition.status = field.Bytes();
    if (field.number == Fields::kLastTransitionTime) {
      condition.transitioned = wire::TimeOf(field.Bytes());
    }
    if (field.number == Fields::kReason) condition.reason = field.Bytes();
    if (field.number == Fields::kMessage) condition.message = field.Bytes();
  });
  condition.updated = condition.transitioned;
  return condition;
}

void TakeReplicaSetStatus(std::string_view bytes, ReplicaSetStatus& status) {
  using Fields = proto::ReplicaSetStatus;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kReplicas) status.replicas = field.Int32();
    if (field.number == Fields::kObservedGeneration) status.observed_generation = field.Int64();
    if (field.number == Fields::kReadyReplicas) status.ready = field.Int32();
    if (field.number == Fields::kAvailableReplicas) status.available = field.Int32();
    if (field.number == Fields::kConditions) {
      status.conditions.push_back(ReplicaSetConditionOf(field.Bytes()));
    }
    if (field.number == Fields::kTerminatingReplicas) status.terminating = field.Int32();
  });
}

void TakeReplicaSetSpec(std::string_view bytes, ReplicaSet& replica_set) {
  using Fields = proto::ReplicaSetSpec;
  std::optional<TemplateDigest> digest;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kReplicas) replica_set.size = std::max(field.Int32(), 0);
    if (field.number == Fields::kTemplate) {
      digest = DigestTemplate(field.Bytes());
      replica_set.copies = CopiesNamedBy(field.Bytes());
    }
    if (field.number == Fields::kMinReadySeconds) replica_set.min_ready_seconds = field.Int32();
  });
  if (!digest) throw wire::Malformed();
  replica_set.digest = *digest;
}

void WriteMap(pbf_writer& message, uint32_t number, const StringMap& map) {
  for (const auto& [key, value] : map.Entries()) {
    pbf_writer entry(message, number);
    entry.add_string(proto::MapEntry::kKey, key.data(), key.size());
    entry.add_string(proto::MapEntry::kValue, value.data(), value.size());
  }
}

std::string EncodeMetadata(const Deployment& owner, const NewReplicaSet& wanted,
                           const StringMap& labels) {
  std::string bytes;
  pbf_writer metadata(bytes);
  metadata.add_string(proto::ObjectMeta::kName, wanted.name);
  metadata.add_string(proto::ObjectMeta::kNamespace, owner.id.ns);
  WriteMap(metadata, proto::ObjectMeta::kLabels, labels);
  WriteMap(metadata, proto::ObjectMeta::kAnnotations, wanted.annotations);
  pbf_writer reference(metadata, proto::ObjectMeta::kOwnerReferences);
  reference.add_string(proto::OwnerReference::kKind, "Deployment");
  reference.add_string(proto::OwnerReference::kName, owner.id.name);
  reference.add_string(proto::OwnerReference::kUid, owner.id.uid.ToString());
  reference.add_string(proto::OwnerReference::kApiVersion, "apps/v1");
  reference.add_bool(proto::OwnerReference::kController, true);
  reference.add_bool(proto::OwnerReference::kBlockOwnerDeletion, true);
  reference.commit();
  return bytes;
}

std::string EncodeSelector(Selector selector, std::string_view hash) {
  selector.match_labels.Set(kHashLabel, hash);
  std::string bytes;
  pbf_writer message(bytes);
  WriteMap(message, proto::LabelSelector::kMatchLabels, selector.match_labels);
  for (const Requirement& each : selector.expressions) {
    pbf_writer requirement(message, proto::LabelSelector::kMatchExpressions);
    requirement.add_string(proto::LabelSelectorRequirement::kKey, each.key);
    requirement.add_string(proto::LabelSelectorRequirement::kOperator, each.op);
    for (const std::string& value : each.values) {
      requirement.add_string(proto::LabelSelectorRequirement::kValues, value);
    }
  }
  return bytes;
}

// Returns `message` with its field `number` replaced. If the field is absent, `replacement` is
// inserted so that the fields stay in the order of their numbers.
std::string ReplaceField(std::string_view message, uint32_t number, std::string_view replacement) {
  std::string before;
  std::string after;
  ForEachField(message, [&](const Field& field) {
    if (field.number != number) (field.number < number ? before : after) += field.raw;
  });
  return before.append(replacement).append(after);
}

std::string WithLabels(std::string_view pod_template, const StringMap& labels) {
  std::string label_fields;
  pbf_writer label_writer(label_fields);
  WriteMap(label_writer, proto::ObjectMeta::kLabels, labels);
  const std::string metadata =
      ReplaceField(wire::BytesOf(pod_template, proto::PodTemplateSpec::kMetadata),
                   proto::ObjectMeta::kLabels, label_fields);
  std::string metadata_field;
  pbf_writer(metadata_field).add_message(proto::PodTemplateSpec::kMetadata, metadata);
  return ReplaceField(pod_template, proto::PodTemplateSpec::kMetadata, metadata_field);
}

}  // namespace

kube::Result<ReplicaSet> ReplicaSet::Decode(std::string_view bytes) {
  return wire::DecodeObject<ReplicaSet>(
      bytes,
      [](const wire::Object& object, ReplicaSet& replica_set) {
        replica_set.generation = object.generation;
        replica_set.created = object.created;
        replica_set.deleting = object.deletion != Timestamp();
        replica_set.owner = kube::api::Uid(object.controller.uid);
      },
      [](const wire::Object& object, ReplicaSet& replica_set) {
        replica_set.labels = wire::LabelsOf(object.metadata);
        replica_set.annotations = wire::AnnotationsOf(object.metadata);
        replica_set.template_edited = TemplateHasSeveralManagers(object.metadata);
        replica_set.sized_by_another = WhenAnotherManagerSized(object.metadata);
        TakeReplicaSetSpec(object.spec, replica_set);
        TakeReplicaSetStatus(object.status, replica_set.status);
      });
}

std::string EncodeReplicaSet(const Deployment& owner, const NewReplicaSet& wanted) {
  StringMap labels =
      wire::LabelsOf(wire::BytesOf(owner.pod_template, proto::PodTemplateSpec::kMetadata));
  labels.Set(kHashLabel, wanted.hash);

  std::string bytes;
  pbf_writer object(bytes);
  object.add_message(proto::Object::kMetadata, EncodeMetadata(owner, wanted, labels));
  pbf_writer spec(object, proto::Object::kSpec);
  spec.add_int32(proto::ReplicaSetSpec::kReplicas, wanted.size);
  spec.add_message(proto::ReplicaSetSpec::kSelector, EncodeSelector(owner.selector, wanted.hash));
  spec.add_message(proto::ReplicaSetSpec::kTemplate, WithLabels(owner.pod_template, labels));
  spec.add_int32(proto::ReplicaSetSpec::kMinReadySeconds, owner.min_ready_seconds);
  spec.commit();
  return bytes;
}

}  // namespace deployment_controller::apps
