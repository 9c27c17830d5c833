#include "apps/trouble.h"

#include <algorithm>
#include <cctype>
#include <tuple>
#include <vector>

#include "apps/container_status.h"
#include "apps/field_numbers.h"
#include "apps/object_decoder.h"
#include "kube/util/text.h"

namespace deployment_controller::apps {
namespace {

using wire::BytesOf;
using wire::Field;
using wire::ForEachField;
using Containers = std::vector<ContainerStatus>;
using Kind = Trouble::Kind;

constexpr size_t kLongestName = 64;
constexpr size_t kLongestDetail = 512;

// A container is over its crashes once it has run twice as long as the last time, within these
// bounds. The kubelet itself forgets a crash after ten minutes.
constexpr std::chrono::seconds kShortestRecovery(10);
constexpr std::chrono::seconds kLongestRecovery(600);

std::string Detail(std::string_view text) { return kube::Printable(text, kLongestDetail); }

// It leaves out the restart count and the back-off's length, which change with every attempt.
std::string DescribeEnd(const Termination& end) {
  std::string text = "exit code " + std::to_string(end.exit_code);
  if (!end.reason.empty() && end.reason != "Error") {
    text = kube::Printable(end.reason, kLongestName) + ", " + text;
  }
  if (end.MessageIsRuntimes() && !end.message.empty()) text += ": " + Detail(end.message);
  return text;
}

std::optional<Trouble> CrashOf(const ContainerStatus& container) {
  const bool backing_off = container.waiting_reason == "CrashLoopBackOff";
  if (container.Completed()) return std::nullopt;
  const std::optional<Termination>& last = container.ended ? container.ended : container.last_run;
  if (!last && !backing_off) return std::nullopt;
  Trouble crash{.kind = Kind::kCrash, .detail = "no exit code", .backing_off = backing_off};
  if (!last) return crash;

  crash.detail = DescribeEnd(*last);
  const std::chrono::seconds run = last->finished - last->started;
  // The kubelet may show a container as terminated for much of its back-off.
  if (container.ended && container.restarts >= 2 &&
      (run < kLongestRecovery || last->MessageIsRuntimes())) {
    crash.backing_off = true;
  }
  if (container.running_since) {
    crash.recovered_at =
        *container.running_since + std::clamp(2 * run, kShortestRecovery, kLongestRecovery);
  }
  return crash;
}

// The kubelet's reasons for waiting are an open set. Those of errors all have one of these words.
bool MeansAnError(std::string_view reason) {
  constexpr std::string_view kWords[] = {"Err", "Fail", "Invalid", "Unavailable", "BackOff"};
  return reason != "CrashLoopBackOff" && std::ranges::any_of(kWords, [&](std::string_view word) {
           return reason.find(word) != std::string_view::npos;
         });
}

// The message about a hook that has failed ends with the hook's output. That may hold a secret, and
// the kubelet keeps it out of its own Events too.
std::string_view WithoutHookOutput(std::string_view reason, std::string_view message) {
  return reason == "PostStartHookError" ? message.substr(0, message.find(" - error: ")) : message;
}

std::optional<Trouble> ErrorOf(const ContainerStatus& container) {
  const std::string_view reason = container.waiting_reason;
  if (!MeansAnError(reason)) return CrashOf(container);
  const std::string_view message = WithoutHookOutput(reason, container.waiting_message);
  Trouble error{.detail = Detail(message.empty() ? reason : message)};
  if (reason == "ImagePullBackOff" || reason == "ErrImagePull" || reason == "ErrImageNeverPull") {
    error.kind = Kind::kImagePull;
  } else if (reason == "InvalidImageName") {
    error.kind = Kind::kInvalidImageName;
  } else if (reason == "CreateContainerConfigError") {
    error.kind = Kind::kContainerConfig;
  } else {
    error.kind = Kind::kContainerError;
    error.reason = IsReason(reason) ? reason : "CreateContainerError";
    if (reason == "RegistryUnavailable" || reason == "SignatureValidationFailed") {
      error.alternates_with = Kind::kImagePull;
    } else if (container.last_run) {
      error.alternates_with = Kind::kCrash;
      if (reason == "RunContainerError" || reason == "PostStartHookError") {
        error.detail_as_crash = DescribeEnd(*container.last_run);
      }
    }
  }
  return error;
}

// A crash that may be long over ranks below every present error. Of two such crashes, the one that
// is more likely to come again wins.
std::optional<Trouble> MostSeriousError(const Containers& containers) {
  std::optional<Trouble> kept;
  std::tuple<bool, Kind, bool, int64_t> kept_rank;
  for (const ContainerStatus& container : containers) {
    std::optional<Trouble> error = ErrorOf(container);
    if (!error) continue;
    const std::tuple rank(error->kind == Kind::kCrash && !error->backing_off, error->kind,
                          container.ready, -error->recovered_at.time_since_epoch().count());
    if (kept && kept_rank <= rank) continue;
    error->container = kube::Printable(container.name, kLongestName);
    kept = std::move(error);
    kept_rank = rank;
  }
  return kept;
}

Trouble::Loop LoopOf(const Containers& containers) {
  Trouble::Loop worst = Trouble::Loop::kNone;
  for (const ContainerStatus& container : containers) {
    if (container.restarts < 2 || container.ready) continue;
    const std::optional<Trouble> crash = CrashOf(container);
    if (!crash) continue;
    worst =
        std::max(worst, crash->backing_off ? Trouble::Loop::kBackingOff : Trouble::Loop::kRetrying);
  }
  return worst;
}

Exits ExitsOf(const Containers& containers, std::string_view status) {
  Exits latest;
  for (const ContainerStatus& container : containers) {
    const std::optional<Termination>& last = container.ended ? container.ended : container.last_run;
    if (!last || last->exit_code == 0 || last->finished < latest.last_ended) continue;
    // The kubelet counts a restart only when the next run begins.
    const bool restarted = container.running_since || container.restarts == INT32_MAX;
    latest = {.container = kube::Printable(container.name, kLongestName),
              .detail = DescribeEnd(*last),
              .count = container.restarts + (restarted ? 0 : 1),
              .pod_began = wire::TimeOf(BytesOf(status, proto::PodStatus::kStartTime)),
              .last_began = last->started,
              .last_ended = last->finished};
  }
  return latest;
}

// While a pod initializes, every container after the blocking one says PodInitializing. So the
// blocking one is the last init container that has begun and is not ready.
const ContainerStatus* BlockingContainer(const Containers& containers) {
  const ContainerStatus* blocking = nullptr;
  for (const ContainerStatus& each : containers) {
    if (each.ready || each.Completed()) continue;
    const bool begun = each.waiting_reason != "PodInitializing";
    if (blocking == nullptr ||
        (begun && (each.init || blocking->waiting_reason == "PodInitializing"))) {
      blocking = &each;
    }
  }
  return blocking;
}

std::string SchedulingGatesOf(std::string_view spec) {
  std::string names;
  ForEachField(spec, [&](const Field& field) {
    if (field.number != proto::PodSpec::kSchedulingGates) return;
    names.append(names.empty() ? "" : ", ")
        .append(BytesOf(field.Bytes(), proto::PodSchedulingGate::kName));
  });
  return names;
}

bool IsSidecar(std::string_view spec, std::string_view name) {
  bool sidecar = false;
  ForEachField(spec, [&](const Field& field) {
    if (field.number == proto::PodSpec::kInitContainers &&
        BytesOf(field.Bytes(), proto::Container::kName) == name) {
      sidecar = BytesOf(field.Bytes(), proto::Container::kRestartPolicy) == "Always";
    }
  });
  return sidecar;
}

std::string DescribeBlocking(const ContainerStatus& container, std::string_view spec) {
  if (!container.init || !container.running_since) {
    return kube::Printable(container.waiting_reason, kLongestName);
  }
  return IsSidecar(spec, container.name) ? "it is a sidecar"
                                         : "it is an init container, and is still running";
}

Unready UnreadyOf(const Containers& containers, const PodCondition& ready,
                  const PodCondition& scheduled, std::string_view spec) {
  if (scheduled.reason == "SchedulingGated") {
    return {.detail = Detail("it waits for the scheduling gate " + SchedulingGatesOf(spec))};
  }
  Unready unready{.creating = !containers.empty() || scheduled.status == "True"};
  Timestamp last_start;
  for (const ContainerStatus& each : containers) {
    if (each.running_since || each.ended) unready.creating = false;
    last_start = std::max(last_start, each.running_since.value_or(Timestamp()));
  }
  unready.was_ready = last_start != Timestamp() && ready.changed > last_start;

  const ContainerStatus* blocking = BlockingContainer(containers);
  if (unready.creating) {
    unready.detail = "none of its containers has started";
  } else if (blocking != nullptr) {
    unready.container = kube::Printable(blocking->name, kLongestName);
    unready.detail = DescribeBlocking(*blocking, spec);
  } else {
    unready.detail = Detail(ready.message);  // This names a readiness gate.
    if (unready.detail.ends_with('.')) unready.detail.pop_back();
  }
  return unready;
}

Trouble FailureOf(std::string_view status, const Containers& containers) {
  std::string text(BytesOf(status, proto::PodStatus::kReason));
  if (const std::string_view message = BytesOf(status, proto::PodStatus::kMessage);
      !message.empty()) {
    text.append(text.empty() ? "" : ": ").append(message);
  }
  for (const ContainerStatus& each : containers) {
    if (text.empty() && each.ended && !each.Completed()) text = DescribeEnd(*each.ended);
  }
  // The kubelet ends the message of an eviction with a space.
  while (text.ends_with(' ')) text.pop_back();
  return {.kind = Kind::kFailed, .detail = Detail(text)};
}

}  // namespace

std::optional<Trouble> TroubleOf(std::string_view spec, std::string_view status,
                                 std::string_view phase, const PodCondition& ready) {
  const Containers containers = ContainerStatusesOf(status);
  if (phase == "Succeeded") return std::nullopt;
  if (phase == "Failed") return FailureOf(status, containers);

  std::optional<Trouble> trouble = MostSeriousError(containers);
  if (!trouble && ready.status == "True") return std::nullopt;

  const PodCondition scheduled = PodConditionOf(status, "PodScheduled");
  if (!trouble && (scheduled.reason == "Unschedulable" || scheduled.reason == "SchedulerError")) {
    return Trouble{.kind = Kind::kUnschedulable, .detail = Detail(scheduled.message)};
  }
  if (!trouble) {
    if (ready.status.empty() && scheduled.status.empty() &&
        BlockingContainer(containers) == nullptr) {
      return std::nullopt;
    }
    trouble = {.kind = Kind::kUnready};
  }
  trouble->loop = LoopOf(containers);
  trouble->exits = ExitsOf(containers, status);
  if (ready.status != "True") trouble->unready = UnreadyOf(containers, ready, scheduled, spec);
  return trouble;
}

std::string TerminationMessageOf(std::string_view status, std::string_view container) {
  for (const ContainerStatus& each : ContainerStatusesOf(status)) {
    const std::optional<Termination>& last = each.ended ? each.ended : each.last_run;
    if (each.name == container && last && !last->MessageIsRuntimes())
      return std::string(last->message);
  }
  return {};
}

bool IsReason(std::string_view text) {
  return !text.empty() && text.size() <= kLongestName &&
         std::ranges::all_of(text, [](unsigned char each) { return std::isalnum(each) != 0; });
}

}  // namespace deployment_controller::apps
