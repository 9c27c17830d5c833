#include "diagnosis/diagnosis.h"

#include <algorithm>
#include <string_view>

#include "kube/util/text.h"

namespace deployment_controller::diagnosis {
namespace {

using apps::Pod;
using Kind = apps::Trouble::Kind;
using Pods = std::vector<const Pod*>;

// A container that runs this long after a crash, without turning ready, has another problem.
constexpr std::chrono::minutes kUnreadyAfterCrash(10);

struct PodCause {
  Kind kind;
  Reason reason;
  std::string_view predicate;
};

// The first that applies wins.
constexpr PodCause kPodCauses[] = {
    {Kind::kImagePull, Reason::kImagePullBackOff, "cannot pull its image"},
    {Kind::kInvalidImageName, Reason::kInvalidImageName, "has an invalid image name"},
    {Kind::kContainerConfig, Reason::kCreateContainerConfigError, "cannot be configured"},
    {Kind::kCrash, Reason::kCrashLoopBackOff, "keeps crashing"},
    {Kind::kUnschedulable, Reason::kUnschedulable, "cannot be scheduled"},
};

std::string CountOf(const Pods& affected) {
  return " (" + std::to_string(affected.size()) +
         (affected.size() == 1 ? " pod affected)" : " pods affected)");
}

std::string SubjectOf(const Pod& pod, bool blame_container) {
  if (!blame_container || pod.trouble->container.empty()) {
    return "Pod \"" + pod.id.name + '"';
  }
  return "Container \"" + pod.trouble->container + "\" of pod \"" + pod.id.name + '"';
}

// The present template comes first, and then the others from the newest.
rollout::ReplicaSets InOrderOfBlame(const rollout::Rollout& rollout) {
  rollout::ReplicaSets ordered = rollout.Except(rollout.current);
  if (rollout.current != nullptr) ordered.push_back(rollout.current);
  std::reverse(ordered.begin(), ordered.end());
  return ordered;
}

class Examination {
 public:
  Examination(const rollout::Rollout& rollout, const std::optional<Stall>& previous,
              apps::Timestamp now)
      : rollout_(rollout), replica_sets_(InOrderOfBlame(rollout)), previous_(previous), now_(now) {
    for (const apps::ReplicaSet* owner : replica_sets_) {
      Pods owned;
      for (const auto& pod : rollout.snapshot.pods) {
        const bool healthy = pod->ready && !pod->trouble && !pod->terminating();
        if (!healthy && !pod->finished && pod->owner == owner->id.uid) owned.push_back(pod.get());
      }
      // In a fixed order, so that the same pod is named each time.
      std::sort(owned.begin(), owned.end(),
                [](const Pod* a, const Pod* b) { return a->id.name < b->id.name; });
      for (const Pod* pod : owned) {
        if (pod->terminating()) {
          terminating_.push_back(pod);
        } else if (owner->size > 0) {
          wanted_.push_back(pod);
        }
      }
    }
  }

  Diagnosis Conclude() {
    std::optional<Stall> stall = RefusedWrite();
    for (const PodCause& cause : kPodCauses) {
      if (!stall) stall = Troubled(cause);
    }
    if (!stall) stall = Overdue();
    return {std::move(stall), recheck_at_};
  }

 private:
  // Whether `moment` has come. If not, the answer is due again then.
  bool Reached(apps::Timestamp moment) {
    if (now_ < moment) recheck_at_ = std::min(recheck_at_.value_or(moment), moment);
    return now_ >= moment;
  }

  bool WasReported(const PodCause& cause) const {
    return previous_ && previous_->reason == cause.reason;
  }

  std::optional<Stall> RefusedWrite() const {
    if (const auto& failed = rollout_.snapshot.hints.failed_write)
      return Stall{Reason::kWriteRefused, kube::Printable(failed->message)};
    for (const apps::ReplicaSet* each : replica_sets_) {
      const apps::Condition* failure = FindCondition(each->status.conditions, "ReplicaFailure");
      if (each->size > 0 && failure != nullptr && failure->status == "True" &&
          failure->reason == "FailedCreate") {
        return Stall{Reason::kFailedCreate,
                     "ReplicaSet \"" + each->id.name +
                         "\" cannot create pods: " + kube::Printable(failure->message)};
      }
    }
    return std::nullopt;
  }

  // Between two crashes a container runs for a while, and may even turn ready.
  bool MayRelapse(const Pod& pod) {
    const apps::Timestamp proven_at = pod.trouble->proven_at;
    if (proven_at == apps::Timestamp()) return !pod.ready;
    return !Reached(pod.ready ? proven_at : proven_at + kUnreadyAfterCrash);
  }

  std::optional<Stall> Troubled(const PodCause& cause) {
    Pods affected;
    // A single crash is no loop: only the kubelet's back-off starts that diagnosis.
    bool established = cause.kind != Kind::kCrash || WasReported(cause);
    for (const Pod* pod : wanted_) {
      if (!pod->trouble || pod->trouble->kind != cause.kind) continue;
      if (cause.kind == Kind::kCrash && !pod->trouble->backing_off && !MayRelapse(*pod)) continue;
      affected.push_back(pod);
      established = established || pod->trouble->backing_off;
    }
    if (affected.empty() || !established) return std::nullopt;

    const Pod& pod = *affected.front();
    Stall stall{cause.reason};
    if (cause.kind == Kind::kImagePull) stall.pull_error = SteadyPullError(pod);
    stall.message = SubjectOf(pod, /*blame_container=*/true) + ' ' + std::string(cause.predicate) +
                    ": " + (stall.pull_error ? stall.pull_error->text : pod.trouble->detail) +
                    CountOf(affected);
    return stall;
  }

  // The kubelet alternates between the registry's error and a note that it is backing off. To spare
  // a write each time, the text that was quoted first stays. Only a new error replaces an error,
  // and only a new note replaces a note.
  rollout::PullError SteadyPullError(const Pod& pod) const {
    rollout::PullError shown{pod.id.name, pod.trouble->container, pod.trouble->detail};
    if (!previous_ || !previous_->pull_error) return shown;
    const rollout::PullError& quoted = *previous_->pull_error;
    const bool alternates =
        quoted.pod == shown.pod && quoted.container == shown.container &&
        quoted.text.starts_with("Back-off") != shown.text.starts_with("Back-off");
    return alternates ? quoted : shown;
  }

  std::optional<Stall> Overdue() {
    if (!rollout_.deployment.deadline) return std::nullopt;
    // Stored times are cut to whole seconds. One more makes sure that the full time was given.
    const std::chrono::seconds allowed = *rollout_.deployment.deadline + std::chrono::seconds(1);

    Pods affected;
    for (const Pod* pod : terminating_) {
      if (Reached(pod->grace_ends + allowed)) affected.push_back(pod);
    }
    if (!affected.empty()) {
      return Stall{Reason::kPodsTerminating,
                   "Pod \"" + affected.front()->id.name +
                       "\" is still terminating, though its grace period ended at " +
                       kube::api::FormatTimestamp(affected.front()->grace_ends) +
                       CountOf(affected)};
    }
    for (const Pod* pod : wanted_) {
      if (!pod->ready && Reached(pod->unready_since + allowed)) affected.push_back(pod);
    }
    if (affected.empty()) return std::nullopt;
    const Pod& pod = *affected.front();
    const bool explained =
        pod.trouble && pod.trouble->kind == Kind::kUnready && !pod.trouble->detail.empty();
    return Stall{Reason::kNotReady,
                 SubjectOf(pod, pod.trouble && !pod.trouble->container_ready) +
                     " has not been ready since " + kube::api::FormatTimestamp(pod.unready_since) +
                     (explained ? ": " + pod.trouble->detail : "") + CountOf(affected)};
  }

  const rollout::Rollout& rollout_;
  const rollout::ReplicaSets replica_sets_;
  const std::optional<Stall>& previous_;
  const apps::Timestamp now_;
  Pods wanted_;  // The unhealthy ones of ReplicaSets that are meant to have pods.
  Pods terminating_;
  std::optional<apps::Timestamp> recheck_at_;
};

}  // namespace

Diagnosis Diagnose(const rollout::Rollout& rollout, const std::optional<Stall>& previous,
                   apps::Timestamp now) {
  if (rollout.deployment.deleting) return {};
  return Examination(rollout, previous, now).Conclude();
}

}  // namespace deployment_controller::diagnosis
