#include "apps/pod_event.h"

#include <algorithm>

#include "apps/field_numbers.h"
#include "apps/object_decoder.h"
#include "kube/util/text.h"

namespace deployment_controller::apps {
namespace {

// Takes the name out of a path such as "spec.containers{main}".
std::string ContainerIn(std::string_view field_path) {
  const size_t brace = field_path.find('{');
  if (brace == std::string_view::npos || !field_path.ends_with('}')) return {};
  return kube::Printable(field_path.substr(brace + 1, field_path.size() - brace - 2), 64);
}

}  // namespace

kube::Result<PodEvent> PodEvent::Decode(std::string_view bytes) {
  using Fields = proto::Event;
  using wire::BytesOf;
  try {
    const std::string_view pod = BytesOf(bytes, Fields::kInvolvedObject);
    const std::string_view series = BytesOf(bytes, Fields::kSeries);
    // The kubelet fills in the older of the time fields, and the scheduler the newer ones.
    return PodEvent{.pod = kube::api::Uid(BytesOf(pod, proto::ObjectReference::kUid)),
                    .container = ContainerIn(BytesOf(pod, proto::ObjectReference::kFieldPath)),
                    .warning = BytesOf(bytes, Fields::kType) == "Warning",
                    .reason = kube::Printable(BytesOf(bytes, Fields::kReason), 64),
                    .message = kube::Printable(BytesOf(bytes, Fields::kMessage), 512),
                    .last_seen = std::max(
                        {wire::TimeOf(BytesOf(bytes, Fields::kLastTimestamp)),
                         wire::TimeOf(BytesOf(bytes, Fields::kEventTime)),
                         wire::TimeOf(BytesOf(series, proto::EventSeries::kLastObservedTime))})};
  } catch (const wire::Malformed&) {
    return kube::Error{kube::ErrorCode::kMalformed, "an Event cannot be decoded"};
  }
}

}  // namespace deployment_controller::apps
