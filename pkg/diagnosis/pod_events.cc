#include "diagnosis/pod_events.h"

#include <algorithm>
#include <initializer_list>

namespace deployment_controller::diagnosis {
namespace {

using apps::PodEvent;
using Events = std::vector<PodEvent>;

const PodEvent* Latest(const Events& events, const auto& matches) {
  const PodEvent* latest = nullptr;
  for (const PodEvent& each : events) {
    if (matches(each) && (latest == nullptr || each.last_seen >= latest->last_seen)) latest = &each;
  }
  return latest;
}

const PodEvent* LatestOf(const Events& events, std::initializer_list<std::string_view> reasons) {
  return Latest(events,
                [&](const PodEvent& each) { return std::ranges::count(reasons, each.reason) > 0; });
}

// Null if `next_stage` shows that the pod has got past this failure.
const PodEvent* UnlessOvertaken(const PodEvent* failure, const PodEvent* next_stage) {
  const bool overtaken =
      failure != nullptr && next_stage != nullptr && next_stage->last_seen > failure->last_seen;
  return overtaken ? nullptr : failure;
}

bool Concerns(const PodEvent& event, std::string_view container) {
  return MayHoldPodUp(event) &&
         (event.container.empty() || container.empty() || event.container == container);
}

}  // namespace

// The kubelet repeats these for as long as a pod runs, however well it does.
bool MayHoldPodUp(const PodEvent& event) {
  constexpr std::string_view kAdvice[] = {"MissingClusterDNS", "DNSConfigForming",
                                          "FailedToRetrieveImagePullSecret"};
  return event.warning && std::ranges::count(kAdvice, event.reason) == 0;
}

// A pod gets its volumes attached, then mounted, then its sandbox with the network, and then
// images.
std::optional<CreationFailure> CreationFailureIn(const Events& events) {
  const PodEvent* images = LatestOf(events, {"Pulling", "Pulled", "Created"});
  const PodEvent* sandbox = LatestOf(events, {"FailedCreatePodSandBox", "NetworkNotReady"});
  // While a volume cannot be attached, the mount only says that it has timed out.
  const PodEvent* volume = UnlessOvertaken(LatestOf(events, {"FailedAttachVolume"}),
                                           LatestOf(events, {"SuccessfulAttachVolume"}));
  if (volume == nullptr) volume = LatestOf(events, {"FailedMount", "FailedMapVolume"});

  if (UnlessOvertaken(UnlessOvertaken(volume, sandbox), images) != nullptr) {
    return CreationFailure{Reason::kVolumeFailed, volume};
  }
  if (UnlessOvertaken(sandbox, images) == nullptr) return std::nullopt;
  return CreationFailure{Reason::kSandboxFailed, sandbox};
}

const PodEvent* FatalProbe(const Events& events, std::string_view container) {
  return Latest(events, [&](const PodEvent& each) {
    return Concerns(each, container) &&
           (each.reason == "FailedPostStartHook" ||
            (each.reason == "Unhealthy" && !each.message.starts_with("Readiness")));
  });
}

const PodEvent* LatestWarning(const Events& events, std::string_view container) {
  const PodEvent* probe = Latest(events, [&](const PodEvent& each) {
    return Concerns(each, container) && each.reason == "Unhealthy";
  });
  if (probe != nullptr) return probe;
  // A Warning from before a container started, such as the scheduler's, has been overcome.
  return UnlessOvertaken(
      Latest(events, [&](const PodEvent& each) { return Concerns(each, container); }),
      LatestOf(events, {"Scheduled", "Pulling", "Started"}));
}

}  // namespace deployment_controller::diagnosis
