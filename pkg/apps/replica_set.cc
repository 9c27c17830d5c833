#include "apps/replica_set.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "apps/object_decoder.h"

namespace deployment_controller::apps {
namespace {

using protozero::pbf_writer;
using wire::Field;
using wire::ForEachField;

Condition ReplicaSetConditionOf(std::string_view bytes) {
  Condition condition;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == 1) condition.type = field.Bytes();
    if (field.number == 2) condition.status = field.Bytes();
    if (field.number == 3) condition.transitioned = wire::TimeOf(field.Bytes());
    if (field.number == 4) condition.reason = field.Bytes();
    if (field.number == 5) condition.message = field.Bytes();
  });
  condition.updated = condition.transitioned;
  return condition;
}

void TakeReplicaSetStatus(std::string_view bytes, ReplicaSetStatus& status) {
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == 1) status.replicas = field.Int32();
    if (field.number == 3) status.observed_generation = field.Int64();
    if (field.number == 4) status.ready = field.Int32();
    if (field.number == 5) status.available = field.Int32();
    if (field.number == 6) status.conditions.push_back(ReplicaSetConditionOf(field.Bytes()));
    if (field.number == 7) status.terminating = field.Int32();
  });
}

void TakeReplicaSetSpec(std::string_view bytes, ReplicaSet& replica_set) {
  std::optional<TemplateDigest> digest;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == 1) replica_set.size = std::max(field.Int32(), 0);
    if (field.number == 3) digest = DigestTemplate(field.Bytes());
    if (field.number == 4) replica_set.min_ready_seconds = field.Int32();
  });
  if (!digest) throw wire::Malformed();
  replica_set.digest = *digest;
}

void WriteMap(pbf_writer& message, uint32_t number, const StringMap& map) {
  for (const auto& [key, value] : map.Entries()) {
    pbf_writer entry(message, number);
    entry.add_string(1, key.data(), key.size());
    entry.add_string(2, value.data(), value.size());
  }
}

std::string EncodeMetadata(const Deployment& owner, const NewReplicaSet& wanted,
                           const StringMap& labels) {
  std::string bytes;
  pbf_writer metadata(bytes);
  metadata.add_string(1, wanted.name);
  metadata.add_string(3, owner.id.ns);
  WriteMap(metadata, 11, labels);
  WriteMap(metadata, 12, wanted.annotations);
  pbf_writer reference(metadata, 13);
  reference.add_string(1, "Deployment");
  reference.add_string(3, owner.id.name);
  reference.add_string(4, owner.id.uid.ToString());
  reference.add_string(5, "apps/v1");
  reference.add_bool(6, true);  // controller
  reference.add_bool(7, true);  // blockOwnerDeletion
  reference.commit();
  return bytes;
}

std::string EncodeSelector(Selector selector, std::string_view hash) {
  selector.match_labels.Set(kHashLabel, hash);
  std::string bytes;
  pbf_writer message(bytes);
  WriteMap(message, 1, selector.match_labels);
  for (const Requirement& each : selector.expressions) {
    pbf_writer requirement(message, 2);
    requirement.add_string(1, each.key);
    requirement.add_string(2, each.op);
    for (const std::string& value : each.values) requirement.add_string(3, value);
  }
  return bytes;
}

// `message` with `replacement` where its field `number` was or, by the order of fields, would be.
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
  WriteMap(label_writer, 11, labels);
  std::string metadata_field;
  pbf_writer(metadata_field)
      .add_message(1, ReplaceField(wire::BytesOf(pod_template, 1), 11, label_fields));
  return ReplaceField(pod_template, 1, metadata_field);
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
        TakeReplicaSetSpec(object.spec, replica_set);
        TakeReplicaSetStatus(object.status, replica_set.status);
      });
}

std::string EncodeReplicaSet(const Deployment& owner, const NewReplicaSet& wanted) {
  StringMap labels = wire::LabelsOf(wire::BytesOf(owner.pod_template, 1));
  labels.Set(kHashLabel, wanted.hash);

  std::string bytes;
  pbf_writer object(bytes);
  object.add_message(1, EncodeMetadata(owner, wanted, labels));
  pbf_writer spec(object, 2);
  spec.add_int32(1, wanted.size);
  spec.add_message(2, EncodeSelector(owner.selector, wanted.hash));
  spec.add_message(3, WithLabels(owner.pod_template, labels));
  spec.add_int32(4, owner.min_ready_seconds);
  spec.commit();
  return bytes;
}

}  // namespace deployment_controller::apps
