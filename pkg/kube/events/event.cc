#include "kube/events/event.h"

#include <nlohmann/json.hpp>
#include <protozero/pbf_writer.hpp>

namespace kube::events {
namespace {

using protozero::pbf_writer;

void AddTime(pbf_writer& parent, protozero::pbf_tag_type field, api::Timestamp time) {
  pbf_writer(parent, field).add_int64(/*seconds*/ 1, time.time_since_epoch().count());
}

void AddMetadata(pbf_writer& parent, const Event& event) {
  pbf_writer metadata(parent, /*metadata*/ 1);
  metadata.add_string(/*name*/ 1, event.name);
  metadata.add_string(/*namespace*/ 3, event.Namespace());
}

void AddInvolvedObject(pbf_writer& parent, const api::Identity& object, const api::Resource& type) {
  const std::string group = type.group.empty() ? "" : std::string(type.group) + '/';
  pbf_writer reference(parent, /*involvedObject*/ 2);
  reference.add_string(/*kind*/ 1, std::string(type.kind));
  reference.add_string(/*namespace*/ 2, object.ns);
  reference.add_string(/*name*/ 3, object.name);
  reference.add_string(/*uid*/ 4, object.uid.ToString());
  reference.add_string(/*apiVersion*/ 5, group + std::string(type.version));
  reference.add_string(/*resourceVersion*/ 6, object.version.text());
}

}  // namespace

std::string EncodeEvent(const Event& event, const Source& source) {
  std::string bytes;
  pbf_writer writer(bytes);
  AddMetadata(writer, event);
  AddInvolvedObject(writer, event.last.object, source.involved);
  writer.add_string(/*reason*/ 3, event.last.reason);
  writer.add_string(/*message*/ 4, event.last.message);
  pbf_writer(writer, /*source*/ 5).add_string(/*component*/ 1, source.component);
  AddTime(writer, /*firstTimestamp*/ 6, event.first_time);
  AddTime(writer, /*lastTimestamp*/ 7, api::ToTimestamp(event.last.time));
  writer.add_int32(/*count*/ 8, event.count);
  writer.add_string(/*type*/ 9, event.last.type == Type::kNormal ? "Normal" : "Warning");
  writer.add_string(/*reportingComponent*/ 14, source.component);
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
