#include "kube/events/event.h"

#include <nlohmann/json.hpp>
#include <protozero/pbf_writer.hpp>

namespace kube::events {
namespace {

using protozero::pbf_writer;

// The field numbers come from the generated.proto files of k8s.io/api and k8s.io/apimachinery.
struct TimeField {
  enum : uint32_t { kSeconds = 1 };
};

struct EventField {
  enum : uint32_t {
    kMetadata = 1,
    kInvolvedObject = 2,
    kReason = 3,
    kMessage = 4,
    kSource = 5,
    kFirstTimestamp = 6,
    kLastTimestamp = 7,
    kCount = 8,
    kType = 9,
    kReportingComponent = 14
  };
};

struct ObjectMetaField {
  enum : uint32_t { kName = 1, kNamespace = 3 };
};

struct ObjectReferenceField {
  enum : uint32_t {
    kKind = 1,
    kNamespace = 2,
    kName = 3,
    kUid = 4,
    kApiVersion = 5,
    kResourceVersion = 6
  };
};

struct EventSourceField {
  enum : uint32_t { kComponent = 1 };
};

void AddTime(pbf_writer& parent, protozero::pbf_tag_type field, api::Timestamp time) {
  pbf_writer(parent, field).add_int64(TimeField::kSeconds, time.time_since_epoch().count());
}

void AddMetadata(pbf_writer& parent, const Event& event) {
  pbf_writer metadata(parent, EventField::kMetadata);
  metadata.add_string(ObjectMetaField::kName, event.name);
  metadata.add_string(ObjectMetaField::kNamespace, event.Namespace());
}

void AddInvolvedObject(pbf_writer& parent, const api::Identity& object, const api::Resource& type) {
  const std::string group = type.group.empty() ? "" : std::string(type.group) + '/';
  pbf_writer reference(parent, EventField::kInvolvedObject);
  reference.add_string(ObjectReferenceField::kKind, std::string(type.kind));
  reference.add_string(ObjectReferenceField::kNamespace, object.ns);
  reference.add_string(ObjectReferenceField::kName, object.name);
  reference.add_string(ObjectReferenceField::kUid, object.uid.ToString());
  reference.add_string(ObjectReferenceField::kApiVersion, group + std::string(type.version));
  reference.add_string(ObjectReferenceField::kResourceVersion, object.version.text());
}

}  // namespace

std::string EncodeEvent(const Event& event, const Source& source) {
  std::string bytes;
  pbf_writer writer(bytes);
  AddMetadata(writer, event);
  AddInvolvedObject(writer, event.last.object, source.involved);
  writer.add_string(EventField::kReason, event.last.reason);
  writer.add_string(EventField::kMessage, event.last.message);
  pbf_writer(writer, EventField::kSource)
      .add_string(EventSourceField::kComponent, source.component);
  AddTime(writer, EventField::kFirstTimestamp, event.first_time);
  AddTime(writer, EventField::kLastTimestamp, api::ToTimestamp(event.last.time));
  writer.add_int32(EventField::kCount, event.count);
  writer.add_string(EventField::kType, event.last.type == Type::kNormal ? "Normal" : "Warning");
  writer.add_string(EventField::kReportingComponent, source.component);
  return bytes;
}

std::string EncodeRepeat(const Event& event) {
  const nlohmann::json patch = {
      {"count", event.count},
      {"lastTimestamp", api::FormatTimestamp(api::ToTimestamp(event.last.time))},
      {"message", event.last.message}};
  return patch.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace kube::events
