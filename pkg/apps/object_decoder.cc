#include "apps/object_decoder.h"

#include <algorithm>

#include "apps/field_numbers.h"

namespace deployment_controller::apps::wire {
namespace {

void TakeIfController(std::string_view reference, OwnerReference& controller) {
  using Fields = proto::OwnerReference;
  OwnerReference owner;
  bool controls = false;
  ForEachField(reference, [&](const Field& field) {
    if (field.number == Fields::kKind) owner.kind = field.Bytes();
    if (field.number == Fields::kName) owner.name = field.Bytes();
    if (field.number == Fields::kUid) owner.uid = field.Bytes();
    if (field.number == Fields::kController) controls = field.Bool();
  });
  if (controls) controller = owner;
}

void SplitMetadata(Object& object) {
  using Fields = proto::ObjectMeta;
  ForEachField(object.metadata, [&](const Field& field) {
    if (field.number == Fields::kName) object.id.name = std::string(field.Bytes());
    if (field.number == Fields::kNamespace) object.id.ns = std::string(field.Bytes());
    if (field.number == Fields::kUid) object.id.uid = kube::api::Uid(field.Bytes());
    if (field.number == Fields::kResourceVersion) {
      object.id.version = kube::api::ResourceVersion(field.Bytes());
    }
    if (field.number == Fields::kGeneration) object.generation = field.Int64();
    if (field.number == Fields::kCreationTimestamp) object.created = TimeOf(field.Bytes());
    if (field.number == Fields::kDeletionTimestamp) object.deletion = TimeOf(field.Bytes());
    if (field.number == Fields::kOwnerReferences) {
      TakeIfController(field.Bytes(), object.controller);
    }
  });
}

StringMap MapOf(std::string_view message, uint32_t number, std::string_view except) {
  std::vector<StringMap::Entry> entries;
  entries.reserve(8);
  ForEachField(message, [&](const Field& field) {
    if (field.number != number) return;
    const StringMap::Entry entry = MapEntryOf(field.Bytes());
    if (entry.first != except) entries.push_back(entry);
  });
  return StringMap(std::move(entries));
}

}  // namespace

void SplitObject(std::string_view bytes, Object& object) {
  object.bytes = bytes;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == proto::Object::kMetadata) {
      object.metadata = field.Bytes();
      SplitMetadata(object);
    }
    if (field.number == proto::Object::kSpec) object.spec = field.Bytes();
    if (field.number == proto::Object::kStatus) object.status = field.Bytes();
  });
}

Timestamp TimeOf(std::string_view time) {
  // Times are clamped to the years 1 to 9999. RFC 3339 can write those, and arithmetic on them
  // cannot overflow.
  constexpr int64_t kEarliest = -62'135'596'800;
  constexpr int64_t kLatest = 253'402'300'799;
  int64_t seconds = 0;
  ForEachField(time, [&](const Field& field) {
    if (field.number == proto::Time::kSeconds) {
      seconds = std::clamp(field.Int64(), kEarliest, kLatest);
    }
  });
  return Timestamp(std::chrono::seconds(seconds));
}

StringMap::Entry MapEntryOf(std::string_view entry) {
  StringMap::Entry pair;
  ForEachField(entry, [&](const Field& field) {
    if (field.number == proto::MapEntry::kKey) pair.first = field.Bytes();
    if (field.number == proto::MapEntry::kValue) pair.second = field.Bytes();
  });
  return pair;
}

StringMap LabelsOf(std::string_view metadata) {
  return MapOf(metadata, proto::ObjectMeta::kLabels, {});
}

StringMap AnnotationsOf(std::string_view metadata) {
  return MapOf(metadata, proto::ObjectMeta::kAnnotations, kLastAppliedAnnotation);
}

}  // namespace deployment_controller::apps::wire
