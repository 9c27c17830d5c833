#include "pod.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "complaints.h"
#include "container.h"
#include "members.h"
#include "restart_policy.h"

namespace deployment_controller::lifecycle {
namespace {

using kube::api::FormatTimestamp;
using kube::api::Timestamp;
using nlohmann::json;

constexpr seconds kStopTime{1};
constexpr seconds kEvictionAge{5};
constexpr seconds kRetryTime{1};  // Between two looks for a missing ConfigMap.
constexpr int kKilledForMemory = 137;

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

std::string MessageAbout(Fault fault) {
  return std::string(ComplaintAbout(fault).value_or(Complaint()).message);
}

json EndedRun(const Behaviour& behaviour, Timestamp began) {
  json run = Terminated(behaviour.exit_code, began, began + RunTime(behaviour));
  if (behaviour.fault == Fault::kStart) {
    // containerd gives a process that never started the time 0.
    run["terminated"].update({{"reason", "StartError"},
                              {"message", MessageAbout(Fault::kStart)},
                              {"startedAt", "1970-01-01T00:00:00Z"}});
  }
  return run;
}

json Describe(const json& container, const Behaviour& behaviour, const ContainerState& state,
              Timestamp start) {
  const std::string image = '"' + Text(container, "image") + '"';
  const auto ended_run = [&](seconds began) { return EndedRun(behaviour, start + began); };
  const auto current = [&]() -> json {
    switch (state.stage) {
      case Stage::kCreating:
        return Waiting("ContainerCreating");
      case Stage::kPullFailed:
        return Waiting("ErrImagePull", "failed to pull image " + image + ": not found");
      case Stage::kPullBackOff:
        return Waiting("ImagePullBackOff", "Back-off pulling image " + image);
      case Stage::kCreateFailed:
        return Waiting("CreateContainerError", MessageAbout(behaviour.fault));
      case Stage::kStartFailed:
        return Waiting("RunContainerError", MessageAbout(behaviour.fault));
      case Stage::kCrashed:
      case Stage::kExited:
        return ended_run(state.started);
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
  if (state.last_failed_start) status["lastState"] = ended_run(*state.last_failed_start);
  return status;
}

bool HasImageWith(const json& spec, Fault fault) {
  return std::ranges::any_of(std::array{"initContainers", "containers"}, [&](const char* list) {
    return std::ranges::any_of(Member(spec, list), [&](const json& container) {
      return ParseBehaviour(Text(container, "image")).fault == fault;
    });
  });
}

// The fault that strikes the whole pod, whichever of its images asks for it.
Fault FaultOfPod(const json& spec) {
  for (const Fault fault : {Fault::kRefused, Fault::kVolume, Fault::kSandbox, Fault::kEvicted}) {
    if (HasImageWith(spec, fault)) return fault;
  }
  return Fault::kNone;
}

// A pod at one moment.
struct Moment {
  const json& pod;
  const ConfigMapReader& read;
  Timestamp start;
  Timestamp now;
};

// The state of a pod's init containers, or of its main containers, at one moment.
struct Containers {
  std::string list;  // The name of their list in the pod's spec.
  json statuses = json::array();
  bool all_started = true;
  bool all_ready = true;
  bool blocks = false;  // The containers after these cannot start yet.
  size_t exited = 0;    // How many will not run again.
  bool failed = false;  // One of those has ended with an error.
  std::optional<Timestamp> next_change;
  std::vector<Warning> warnings;
};

std::optional<Timestamp> Earlier(std::optional<Timestamp> a, std::optional<Timestamp> b) {
  return a && b ? std::min(a, b) : a ? a : b;
}

std::string FieldPath(const Containers& containers, const json& container) {
  return "spec." + containers.list + '{' + Text(container, "name") + '}';
}

void AddUnconfigured(Containers& containers, const json& container, const Settings& settings,
                     const Moment& moment) {
  json status = settings.reading ? StatusOf(moment.pod, container) : ContainerStatus(container, {});
  status["state"] = Waiting("CreateContainerConfigError", settings.missing);
  containers.statuses.push_back(status);
  containers.all_started &= settings.reading.has_value();
  containers.all_ready = false;
  containers.next_change = Earlier(containers.next_change, moment.now + kRetryTime);
  containers.warnings.push_back(
      {FieldPath(containers, container), "Failed", "Error: " + settings.missing});
}

// Returns how the container behaves, and how far it has come.
std::pair<Behaviour, Stage> Add(Containers& containers, const json& container,
                                const Moment& moment) {
  const Settings settings = SettingsOf(moment.pod, container, moment.read, moment.now);
  const Behaviour behaviour =
      ParseBehaviour(WordsOf(container, settings.reading), RestartPolicyOf(moment.pod, container));
  if (!settings.missing.empty()) {
    AddUnconfigured(containers, container, settings, moment);
    return {behaviour, Stage::kCreating};
  }

  const Timestamp start = settings.reading ? settings.reading->since : moment.start;
  ContainerState state = StateAt(behaviour, moment.now - start);
  if (settings.reading) state.restarts += settings.reading->earlier_restarts;
  json status = Describe(container, behaviour, state, start);
  if (settings.reading) status["containerID"] = settings.reading->ToContainerId();
  containers.statuses.push_back(status);
  containers.all_started &= state.stage != Stage::kCreating && behaviour.fault != Fault::kPull &&
                            behaviour.fault != Fault::kCreate;
  containers.all_ready &= state.stage == Stage::kReady;
  if (state.stage == Stage::kExited) {
    ++containers.exited;
    containers.failed |= behaviour.exit_code != 0;
  }
  if (state.until) containers.next_change = Earlier(containers.next_change, start + *state.until);

  const std::optional<Complaint> complaint = ComplaintAbout(behaviour.fault);
  if (complaint && state.stage != Stage::kCreating && behaviour.fault != Fault::kEvicted) {
    containers.warnings.push_back(
        {FieldPath(containers, container), std::string(complaint->reason),
         (complaint->reason == "Failed" ? "Error: " : "") + std::string(complaint->message)});
  }
  return {behaviour, state.stage};
}

void AddBlocked(Containers& containers, const json& container, const json& spec) {
  const bool has_init = !Member(spec, "initContainers").empty();
  containers.statuses.push_back(
      ContainerStatus(container, Waiting(has_init ? "PodInitializing" : "ContainerCreating")));
  containers.all_started = containers.all_ready = false;
}

// An init container blocks the ones after it until a main container with its image would turn
// ready for good, and then completes. A sidecar keeps running, and a failing readiness probe does
// not make it block.
Containers InitContainers(const Moment& moment, bool blocked) {
  const json& spec = Member(moment.pod, "spec");
  Containers init{.list = "initContainers", .blocks = blocked};
  for (const json& container : Member(spec, "initContainers")) {
    if (init.blocks) {
      AddBlocked(init, container, spec);
      continue;
    }
    const bool others_are_ready = init.all_ready;
    const auto [behaviour, stage] = Add(init, container, moment);
    if (Text(container, "restartPolicy") == "Always") {
      init.blocks =
          behaviour.fault == Fault::kReadiness ? stage == Stage::kCreating : stage != Stage::kReady;
    } else if ((stage == Stage::kReady || stage == Stage::kExited) && behaviour.exit_code == 0) {
      init.statuses.back().update({{"state", Terminated(0, moment.start, moment.start)},
                                   {"started", false},
                                   {"ready", true}});
      init.all_ready = others_are_ready;
    } else {
      init.statuses.back()["ready"] = false;
      init.blocks = true;
    }
  }
  return init;
}

// A pod ends with its last main container, or with an init container that has failed for good.
// Returns null while it goes on.
const char* LastPhase(const Containers& init, const Containers& main) {
  if (init.failed) return "Failed";
  if (main.exited < main.statuses.size()) return nullptr;
  return main.failed ? "Failed" : "Succeeded";
}

void StopSidecars(Containers& init, const Moment& moment) {
  for (json& status : init.statuses) {
    if (!status["state"].contains("running")) continue;
    status.update(
        {{"state", Terminated(0, moment.start, moment.now)}, {"started", false}, {"ready", false}});
  }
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

Warning WarningAboutPod(Fault fault) {
  const Complaint complaint = ComplaintAbout(fault).value_or(Complaint());
  return {"", std::string(complaint.reason), std::string(complaint.message)};
}

// Ends a pod that the kubelet refuses or evicts.
Step Fail(const json& status, Fault fault, Timestamp now) {
  const Warning warning = WarningAboutPod(fault);
  json changes = {
      {"phase", "Failed"},
      {"reason", warning.reason},
      {"message", (fault == Fault::kRefused ? "Pod was rejected: " : "") + warning.message},
      {"containerStatuses", nullptr},
      {"initContainerStatuses", nullptr}};
  SetCondition(changes, status, "ContainersReady", false, now);
  SetCondition(changes, status, "Ready", false, now);
  return {.status_patch = json{{"status", changes}}.dump(), .warnings = {warning}};
}

Step Run(const json& pod, const ConfigMapReader& read, Timestamp now) {
  const json& spec = Member(pod, "spec");
  const json& status = Member(pod, "status");
  const Timestamp start = kube::api::ParseTimestamp(Text(status, "startTime")).value_or(now);
  const Fault fault = FaultOfPod(spec);
  // A refusal takes a moment, or the ReplicaSet controller would replace pods as fast as it can.
  std::optional<Timestamp> end;
  if (fault == Fault::kRefused) end = start + kCreateTime;
  if (fault == Fault::kEvicted) end = start + kEvictionAge;
  if (end && now >= *end) return Fail(status, fault, now);

  const bool stuck = fault == Fault::kVolume || fault == Fault::kSandbox;
  const Moment moment{.pod = pod, .read = read, .start = start, .now = now};
  const std::string unmounted = MissingVolume(pod, read);
  Containers init = InitContainers(moment, stuck || !unmounted.empty());
  Containers main{.list = "containers"};
  for (const json& container : Member(spec, "containers")) {
    if (init.blocks) {
      AddBlocked(main, container, spec);
    } else {
      Add(main, container, moment);
    }
  }

  const char* last_phase = LastPhase(init, main);
  if (last_phase != nullptr) StopSidecars(init, moment);
  const char* live_phase = main.all_started ? "Running" : "Pending";

  json changes;
  const auto set = [&](const char* key, const json& value) {
    if (Member(status, key) != value) changes[key] = value;
  };
  set("startTime", FormatTimestamp(start));
  set("phase", last_phase != nullptr ? last_phase : live_phase);
  set("containerStatuses", main.statuses);
  if (!init.statuses.empty()) set("initContainerStatuses", init.statuses);
  SetCondition(changes, status, "Initialized", !init.blocks || init.statuses.empty(), now);
  SetCondition(changes, status, "ContainersReady", init.all_ready && main.all_ready, now);
  SetCondition(changes, status, "Ready", init.all_ready && main.all_ready, now);

  Step step{.next = Earlier(end, Earlier(init.next_change, main.next_change))};
  if (!unmounted.empty()) step.next = Earlier(step.next, now + kRetryTime);
  if (changes.empty()) return step;
  step.status_patch = json{{"status", changes}}.dump();
  step.warnings = init.warnings;
  step.warnings.insert(step.warnings.end(), main.warnings.begin(), main.warnings.end());
  if (stuck) step.warnings.push_back(WarningAboutPod(fault));
  if (!unmounted.empty()) step.warnings.push_back({"", "FailedMount", unmounted});
  return step;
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
  // it must not look ready then. A Job must not count a pod that was cut short as a success.
  const bool is_server = RestartPolicyOf(pod) == RestartPolicy::kAlways;
  json changes = {{"phase", is_server ? "Succeeded" : "Failed"}};
  SetCondition(changes, Member(pod, "status"), "ContainersReady", false, now);
  SetCondition(changes, Member(pod, "status"), "Ready", false, now);
  return {.status_patch = json{{"status", changes}}.dump()};
}

}  // namespace

Step NextStep(const json& pod, const ConfigMapReader& read, Timestamp now) {
  const auto deadline =
      kube::api::ParseTimestamp(Text(Member(pod, "metadata"), "deletionTimestamp"));
  const std::string phase = Text(Member(pod, "status"), "phase");
  if (phase == "Succeeded" || phase == "Failed") return {.remove = deadline.has_value()};
  if (deadline) return Terminate(pod, *deadline, now);
  return Run(pod, read, now);
}

}  // namespace deployment_controller::lifecycle
