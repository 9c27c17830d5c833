#include "pod.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "container.h"

namespace deployment_controller::lifecycle {
namespace {

using kube::api::FormatTimestamp;
using kube::api::Timestamp;
using nlohmann::json;

constexpr seconds kStopTime{1};
constexpr int kKilledForMemory = 137;

// Returns null for an absent member. Null has no members either, so calls can be nested.
const json& Member(const json& object, const char* key) {
  static const json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string Text(const json& object, const char* key) {
  const json& member = Member(object, key);
  return member.is_string() ? member.get<std::string>() : std::string();
}

json Waiting(const std::string& reason, const std::string& message = "") {
  json waiting = {{"reason", reason}};
  if (!message.empty()) waiting["message"] = message;
  return {{"waiting", waiting}};
}

json Terminated(int exit_code, Timestamp started, Timestamp finished) {
  const char* reason = exit_code == kKilledForMemory ? "OOMKilled" : "Error";
  return {{"terminated",
           {{"exitCode", exit_code},
            {"reason", exit_code == 0 ? "Completed" : reason},
            {"startedAt", FormatTimestamp(started)},
            {"finishedAt", FormatTimestamp(finished)}}}};
}

json ContainerStatus(const json& container, const json& state) {
  return {{"name", Text(container, "name")},
          {"image", Text(container, "image")},
          {"imageID", ""},
          {"ready", false},
          {"restartCount", 0},
          {"state", state},
          {"lastState", json::object()}};
}

json Describe(const json& container, const ContainerState& state, int exit_code, Timestamp start) {
  const std::string image = '"' + Text(container, "image") + '"';
  const auto failed_run = [&](seconds began) {
    return Terminated(exit_code, start + began, start + began + kRunBeforeCrash);
  };
  const auto current = [&]() -> json {
    switch (state.stage) {
      case Stage::kCreating:
        return Waiting("ContainerCreating");
      case Stage::kPullFailed:
        return Waiting("ErrImagePull", "failed to pull image " + image + ": not found");
      case Stage::kPullBackOff:
        return Waiting("ImagePullBackOff", "Back-off pulling image " + image);
      case Stage::kCrashed:
        return failed_run(state.started);
      case Stage::kCrashBackOff:
        return Waiting("CrashLoopBackOff", "back-off " + std::to_string(state.back_off.count()) +
                                               "s restarting failed container");
      case Stage::kStarting:
      case Stage::kReady:
        break;
    }
    return {{"running", {{"startedAt", FormatTimestamp(start + state.started)}}}};
  };

  json status = ContainerStatus(container, current());
  status["ready"] = state.stage == Stage::kReady;
  status["started"] = state.stage == Stage::kReady || state.stage == Stage::kStarting;
  status["restartCount"] = state.restarts;
  if (state.last_failed_start) status["lastState"] = failed_run(*state.last_failed_start);
  return status;
}

// The state of a pod's init containers, or of its main containers, at one moment.
struct Containers {
  json statuses = json::array();
  bool all_started = true;
  bool all_ready = true;
  std::optional<Timestamp> next_change;
};

void Add(Containers& containers, const json& container, Timestamp start, Timestamp now) {
  const Behaviour behaviour = ParseBehaviour(Text(container, "image"));
  const ContainerState state = StateAt(behaviour, now - start);
  containers.statuses.push_back(Describe(container, state, behaviour.exit_code.value_or(0), start));
  containers.all_started &= state.stage != Stage::kCreating && !behaviour.pull_error;
  containers.all_ready &= state.stage == Stage::kReady;
  if (state.until) {
    const Timestamp change = start + *state.until;
    containers.next_change = std::min(containers.next_change.value_or(change), change);
  }
}

void AddBlocked(Containers& containers, const json& container) {
  containers.statuses.push_back(ContainerStatus(container, Waiting("PodInitializing")));
  containers.all_started = containers.all_ready = false;
}

// An init container blocks the ones after it until a main container with its image would turn
// ready. It then completes, unless it is a sidecar, which keeps running.
Containers InitContainers(const json& spec, Timestamp start, Timestamp now) {
  Containers init;
  for (const json& container : Member(spec, "initContainers")) {
    if (!init.all_ready) {
      AddBlocked(init, container);
      continue;
    }
    Add(init, container, start, now);
    const bool sidecar = Text(container, "restartPolicy") == "Always";
    if (init.all_ready && !sidecar) {
      init.statuses.back().update({{"state", Terminated(0, start, start)}, {"started", false}});
    }
  }
  return init;
}

// The apiserver merges conditions by type, so the patch lists only those that change.
void SetCondition(json& changes, const json& status, const char* type, bool holds, Timestamp now) {
  const char* value = holds ? "True" : "False";
  for (const json& condition : Member(status, "conditions")) {
    if (Text(condition, "type") == type && Text(condition, "status") == value) return;
  }
  changes["conditions"].push_back(
      {{"type", type}, {"status", value}, {"lastTransitionTime", FormatTimestamp(now)}});
}

Step Run(const json& spec, const json& status, Timestamp now) {
  const Timestamp start = kube::api::ParseTimestamp(Text(status, "startTime")).value_or(now);
  const Containers init = InitContainers(spec, start, now);
  Containers main;
  for (const json& container : Member(spec, "containers")) {
    if (init.all_ready) {
      Add(main, container, start, now);
    } else {
      AddBlocked(main, container);
    }
  }

  json changes;
  const auto set = [&](const char* key, const json& value) {
    if (Member(status, key) != value) changes[key] = value;
  };
  set("startTime", FormatTimestamp(start));
  set("phase", main.all_started ? "Running" : "Pending");
  set("containerStatuses", main.statuses);
  if (!init.statuses.empty()) set("initContainerStatuses", init.statuses);
  SetCondition(changes, status, "Initialized", init.all_ready, now);
  SetCondition(changes, status, "ContainersReady", main.all_ready, now);
  SetCondition(changes, status, "Ready", main.all_ready, now);

  return {.status_patch = changes.empty() ? "" : json{{"status", changes}}.dump(),
          .next = init.all_ready ? main.next_change : init.next_change};
}

// `deadline` is the pod's deletionTimestamp: the end of its grace period.
Step Terminate(const json& pod, Timestamp deadline, Timestamp now) {
  const seconds grace(Member(pod, "metadata").value("deletionGracePeriodSeconds", int64_t{0}));
  Timestamp stopped = std::min(deadline, deadline - grace + kStopTime);
  for (const json& container : Member(Member(pod, "spec"), "containers")) {
    if (ParseBehaviour(Text(container, "image")).slow_stop) stopped = deadline;
  }
  if (now < stopped) return {.next = stopped};

  // The status is updated before the pod is deleted. A finalizer may keep the pod in the API, and
  // it must not look ready then.
  json changes = {{"phase", "Succeeded"}};
  SetCondition(changes, Member(pod, "status"), "ContainersReady", false, now);
  SetCondition(changes, Member(pod, "status"), "Ready", false, now);
  return {.status_patch = json{{"status", changes}}.dump()};
}

}  // namespace

Step NextStep(const json& pod, Timestamp now) {
  const auto deadline =
      kube::api::ParseTimestamp(Text(Member(pod, "metadata"), "deletionTimestamp"));
  const std::string phase = Text(Member(pod, "status"), "phase");
  if (phase == "Succeeded" || phase == "Failed") return {.remove = deadline.has_value()};
  if (deadline) return Terminate(pod, *deadline, now);
  return Run(Member(pod, "spec"), Member(pod, "status"), now);
}

}  // namespace deployment_controller::lifecycle
