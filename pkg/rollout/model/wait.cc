#include "rollout/model/wait.h"

namespace deployment_controller::rollout {
namespace {

std::string TextOf(wait_for::Selector /*wait*/) { return "a selector"; }
std::string TextOf(wait_for::Resume /*wait*/) { return "the Deployment to be resumed"; }
std::string TextOf(wait_for::Deletion /*wait*/) { return "the Deployment's deletion"; }
std::string TextOf(wait_for::TerminatingPods /*wait*/) { return "terminating pods to end"; }
std::string TextOf(wait_for::CauseOfFailure /*wait*/) { return "the cause to be recorded"; }
std::string TextOf(wait_for::ValidPlan /*wait*/) { return "a plan that can be followed"; }
std::string TextOf(wait_for::Replicas /*wait*/) { return "the Deployment to be scaled up"; }
std::string TextOf(wait_for::Promotion /*wait*/) { return "the step to be promoted"; }
std::string TextOf(const wait_for::EndOfHold& /*wait*/) { return "the end of the step's hold"; }

std::string TextOf(wait_for::Evidence /*wait*/) { return "the checks to decide"; }

std::string TextOf(const wait_for::Test& wait) { return "the test " + wait.cron_job; }

std::string TextOf(wait_for::Route wait) {
  if (wait.until == wait_for::Route::Until::kEndpoints)
    return "our Services to get ready endpoints";
  return wait.until == wait_for::Route::Until::kAcceptance ? "the gateway to accept the route"
                                                           : "the route's last change to drain";
}

std::string TextOf(const wait_for::ConfigMaps& wait) {
  using Until = wait_for::ConfigMaps::Until;
  if (wait.until == Until::kCreated) return "ConfigMap " + wait.name + " to be created";
  return wait.until == Until::kReadable ? "its ConfigMaps"
                                        : "the template and its ConfigMaps to stop changing";
}

std::string TextOf(const wait_for::Group& wait) { return wait.members + " in its group"; }

std::string TextOf(const wait_for::Retry& wait) {
  return "a new template or a retry; ReplicaSet " + wait.stable + " serves meanwhile";
}

std::string TextOf(wait_for::FreeHashLabel /*wait*/) {
  return "a Deployment whose selector leaves pod-template-hash free";
}

std::string TextOf(const wait_for::NewTemplate& wait) {
  if (wait.restored.empty()) return "a new template, since no earlier version is left";
  return "a new template; ReplicaSet " + wait.restored + " is restored meanwhile";
}

std::string TextOf(const wait_for::Decodable& wait) {
  return Describe(wait.object) + " to be readable";
}

std::string TextOf(const wait_for::AvailablePods& wait) {
  std::string text = "the pods of ReplicaSet " + wait.replica_set + " to become available";
  if (!wait.available) return text;
  return text + " (" + std::to_string(*wait.available) + " of " + std::to_string(wait.size) +
         " are)";
}

std::string TextOf(const wait_for::SurplusPods& wait) {
  return "ReplicaSet " + wait.replica_set + " to stop its surplus pods";
}

std::string TextOf(const wait_for::OldPods& wait) {
  return "the pods of ReplicaSet " + wait.replica_set + " to end (" + std::to_string(wait.left) +
         " left)";
}

std::string TextOf(const wait_for::SizeConfirmation& wait) {
  return "ReplicaSet " + wait.replica_set + " to confirm its size";
}

std::string TextOf(wait_for::RestOfBackup /*wait*/) {
  return "the ReplicaSets that a backup may be about to restore";
}

}  // namespace

std::optional<kube::WallTime> EndOf(const Wait& wait) {
  if (const auto* backup = std::get_if<wait_for::RestOfBackup>(&wait)) return backup->until;
  if (const auto* hold = std::get_if<wait_for::EndOfHold>(&wait)) return hold->until;
  const auto* confirmation = std::get_if<wait_for::SizeConfirmation>(&wait);
  return confirmation != nullptr ? std::optional(confirmation->until) : std::nullopt;
}

std::string Describe(const Wait& wait) {
  return std::visit([](const auto& each) { return TextOf(each); }, wait);
}

}  // namespace deployment_controller::rollout
