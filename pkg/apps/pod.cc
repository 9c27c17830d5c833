#include "apps/pod.h"

#include <algorithm>
#include <optional>

#include "apps/field_numbers.h"
#include "apps/object_decoder.h"
#include "kube/util/text.h"

namespace deployment_controller::apps {
namespace {

using wire::BytesOf;
using wire::Field;
using wire::ForEachField;

constexpr size_t kLongestDetail = 512;

// A container that crashed counts as recovered once its new run has lasted twice as long as the run
// that crashed. That wait is at least 10 s. It is at most ten minutes, after which the kubelet
// itself forgets a crash.
constexpr std::chrono::seconds kShortestStableRun(10);
constexpr std::chrono::seconds kLongestStableRun(600);

struct Termination {
  int32_t exit_code = 0;
  std::string_view reason;
  Timestamp started;
  Timestamp finished;
};

std::optional<Termination> TerminationOf(std::string_view state) {
  using Fields = proto::ContainerStateTerminated;
  const std::string_view bytes = BytesOf(state, proto::ContainerState::kTerminated);
  if (bytes.empty()) return std::nullopt;
  Termination end;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kExitCode) end.exit_code = field.Int32();
    if (field.number == Fields::kReason) end.reason = field.Bytes();
    if (field.number == Fields::kStartedAt) end.started = wire::TimeOf(field.Bytes());
    if (field.number == Fields::kFinishedAt) end.finished = wire::TimeOf(field.Bytes());
  });
  return end;
}

std::optional<Trouble> CrashOf(std::string_view state, std::string_view last_state, bool init,
                               bool backing_off, int32_t restarts) {
  const std::optional<Termination> ended = TerminationOf(state);
  if (init && ended && ended->exit_code == 0 && !backing_off) return std::nullopt;
  const std::optional<Termination> last = ended ? ended : TerminationOf(last_state);
  if (!last && !backing_off) return std::nullopt;

  // The detail leaves out the restart count and the kubelet's message. Both change with every
  // restart, and each change would count as news about the pod.
  Trouble crash{
      .kind = Trouble::Kind::kCrash, .detail = "no exit code", .backing_off = backing_off};
  if (!last) return crash;
  // The kubelet may show a container as terminated for much of its back-off.
  if (ended && restarts >= 2 && ended->finished - ended->started < kLongestStableRun) {
    crash.backing_off = true;
  }
  crash.detail = "exit code " + std::to_string(last->exit_code);
  if (!last->reason.empty() && last->reason != "Error") {
    crash.detail = kube::Printable(last->reason, 64) + ", " + crash.detail;
  }
  const std::string_view running = BytesOf(state, proto::ContainerState::kRunning);
  if (!running.empty()) {
    crash.proven_at =
        wire::TimeOf(BytesOf(running, proto::ContainerStateRunning::kStartedAt)) +
        std::clamp(2 * (last->finished - last->started), kShortestStableRun, kLongestStableRun);
  }
  return crash;
}

std::optional<Trouble> ContainerTrouble(std::string_view status, bool init) {
  using Fields = proto::ContainerStatus;
  std::string_view name;
  std::string_view state;
  std::string_view last_state;
  bool ready = false;
  int32_t restarts = 0;
  ForEachField(status, [&](const Field& field) {
    if (field.number == Fields::kName) name = field.Bytes();
    if (field.number == Fields::kState) state = field.Bytes();
    if (field.number == Fields::kLastState) last_state = field.Bytes();
    if (field.number == Fields::kReady) ready = field.Bool();
    if (field.number == Fields::kRestartCount) restarts = field.Int32();
  });
  const std::string_view waiting = BytesOf(state, proto::ContainerState::kWaiting);
  const std::string_view reason = BytesOf(waiting, proto::ContainerStateWaiting::kReason);
  const auto quote = [&](Trouble::Kind kind) {
    const std::string_view message = BytesOf(waiting, proto::ContainerStateWaiting::kMessage);
    return Trouble{.kind = kind,
                   .detail = kube::Printable(message.empty() ? reason : message, kLongestDetail)};
  };

  std::optional<Trouble> trouble;
  if (reason == "ImagePullBackOff" || reason == "ErrImagePull" || reason == "ErrImageNeverPull") {
    trouble = quote(Trouble::Kind::kImagePull);
  } else if (reason == "InvalidImageName") {
    trouble = quote(Trouble::Kind::kInvalidImageName);
  } else if (reason == "CreateContainerConfigError") {
    trouble = quote(Trouble::Kind::kContainerConfig);
  } else {
    trouble = CrashOf(state, last_state, init, reason == "CrashLoopBackOff", restarts);
  }
  if (!trouble && !ready && !init) {
    trouble = Trouble{.kind = Trouble::Kind::kUnready, .detail = kube::Printable(reason, 64)};
  }
  if (!trouble) return std::nullopt;
  trouble->container = kube::Printable(name, 64);
  trouble->container_ready = ready;
  return trouble;
}

void KeepMoreSerious(std::optional<Trouble> found, std::optional<Trouble>& kept) {
  if (!found) return;
  const auto rank = [](const Trouble& each) {
    return std::pair(each.kind, each.kind == Trouble::Kind::kCrash && !each.backing_off);
  };
  if (!kept || rank(*found) < rank(*kept)) kept = std::move(found);
}

void TakePodCondition(std::string_view condition, Pod& pod, std::optional<Trouble>& trouble) {
  using Fields = proto::PodCondition;
  const auto read = [&](uint32_t number) { return BytesOf(condition, number); };
  const std::string_view type = read(Fields::kType);
  if (type == "Ready") {
    pod.ready = read(Fields::kStatus) == "True";
    pod.unready_since =
        std::max(pod.unready_since, wire::TimeOf(read(Fields::kLastTransitionTime)));
    if (!pod.ready && read(Fields::kReason) == "ReadinessGatesNotReady") {
      KeepMoreSerious(Trouble{.kind = Trouble::Kind::kUnready,
                              .detail = kube::Printable(read(Fields::kMessage), kLongestDetail)},
                      trouble);
    }
  } else if (type == "PodScheduled" && read(Fields::kStatus) == "False" &&
             read(Fields::kReason) == "Unschedulable") {
    KeepMoreSerious(Trouble{.kind = Trouble::Kind::kUnschedulable,
                            .detail = kube::Printable(read(Fields::kMessage), kLongestDetail)},
                    trouble);
  }
}

void TakePodStatus(const wire::Object& object, Pod& pod) {
  using Fields = proto::PodStatus;
  std::optional<Trouble> trouble;
  ForEachField(object.status, [&](const Field& field) {
    if (field.number == Fields::kPhase) {
      pod.finished = field.Bytes() == "Succeeded" || field.Bytes() == "Failed";
    }
    if (field.number == Fields::kConditions) TakePodCondition(field.Bytes(), pod, trouble);
    if (field.number == Fields::kContainerStatuses) {
      KeepMoreSerious(ContainerTrouble(field.Bytes(), /*init=*/false), trouble);
    }
    if (field.number == Fields::kInitContainerStatuses) {
      KeepMoreSerious(ContainerTrouble(field.Bytes(), /*init=*/true), trouble);
    }
  });
  if (pod.ready) pod.unready_since = {};
  if (trouble && !pod.finished) pod.trouble = std::make_shared<const Trouble>(std::move(*trouble));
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
