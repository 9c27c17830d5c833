#include "apps/pod.h"

#include <algorithm>
#include <optional>

#include "apps/container_status.h"
#include "apps/field_numbers.h"
#include "apps/object_decoder.h"

namespace deployment_controller::apps {
namespace {

void TakePodStatus(const wire::Object& object, Pod& pod) {
  const std::string_view phase = wire::BytesOf(object.status, proto::PodStatus::kPhase);
  pod.finished = phase == "Succeeded" || phase == "Failed";
  const PodCondition ready = PodConditionOf(object.status, "Ready");
  pod.ready = ready.status == "True";
  pod.unready_since = pod.ready ? Timestamp() : std::max(object.created, ready.changed);
  if (std::optional<Trouble> trouble = TroubleOf(object.spec, object.status, phase, ready)) {
    pod.trouble = std::make_shared<const Trouble>(*std::move(trouble));
  }
}

// The ReplicaSet controller names a pod after its ReplicaSet, plus a dash and a random suffix. It
// shortens a very long name first, and then this function's answer is wrong.
std::string_view UsualOwnerName(std::string_view pod_name) {
  return pod_name.substr(0, pod_name.rfind('-'));
}

}  // namespace

kube::Result<Pod> Pod::Decode(std::string_view bytes) {
  return wire::DecodeObject<Pod>(
      bytes,
      [](const wire::Object& object, Pod& pod) {
        if (object.controller.kind == "ReplicaSet") {
          pod.owner = kube::api::Uid(object.controller.uid);
          if (object.controller.name != UsualOwnerName(object.id.name)) {
            pod.unusual_owner_name = std::string(object.controller.name);
          }
        }
        pod.grace_ends = object.deletion;
        pod.unready_since = object.created;
      },
      TakePodStatus);
}

kube::Result<PodWithMessage> PodWithMessage::Decode(std::string_view bytes) {
  kube::Result<Pod> pod = Pod::Decode(bytes);
  if (!pod) return pod.error();
  std::string message;
  // These bytes have just been read without an error, so they cannot throw now.
  if (pod->trouble && !pod->undecodable) {
    message =
        TerminationMessageOf(wire::BytesOf(bytes, proto::Object::kStatus), pod->trouble->container);
  }
  return PodWithMessage{*std::move(pod), std::move(message)};
}

std::string_view Pod::OwnerName() const {
  return unusual_owner_name.empty() ? UsualOwnerName(id.name) : unusual_owner_name;
}

bool Pod::Unchanged(const Pod& before, const Pod& after) {
  const bool same_trouble = before.trouble && after.trouble ? *before.trouble == *after.trouble
                                                            : before.trouble == after.trouble;
  return same_trouble && before.id.uid == after.id.uid && before.owner == after.owner &&
         before.grace_ends == after.grace_ends && before.unready_since == after.unready_since &&
         before.ready == after.ready && before.finished == after.finished &&
         before.undecodable == after.undecodable;
}

}  // namespace deployment_controller::apps
