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
  std::string_view reason;
  std::string_view predicate;
};

// The first that applies wins.
constexpr PodCause kPodCauses[] = {
    {Kind::kImagePull, "ImagePullBackOff", "cannot pull its image"},
    {Kind::kInvalidImageName, "InvalidImageName", "has an invalid image name"},
    {Kind::kContainerConfig, "CreateContainerConfigError", "cannot be configured"},
    {Kind::kCrash, "CrashLoopBackOff", "keeps crashing"},
    {Kind::kUnschedulable, "Unschedulable", "cannot be scheduled"},
};

constexpr std::string_view kCountOpening = " (";

std::string CountOf(const Pods& affected) {
  return std::string(kCountOpening) + std::to_string(affected.size()) +
         (affected.size() == 1 ? " pod affected)" : " pods affected)");
}

std::string SubjectOf(const Pod& pod, bool blame_container) {
  if (!blame_container || pod.trouble->container.empty()) {
    return "Pod \"" + pod.id.name + '"';
  }
  return "Container \"" + pod.trouble->container + "\" of pod \"" + pod.id.name + '"';
}

class Examination {
 public:
  Examination(const Evidence& evidence, apps::Timestamp now) : evidence_(evidence), now_(now) {
    for (const apps::ReplicaSet* owner : evidence.replica_sets) {
      Pods owned;
      for (const Pod* pod : evidence.pods) {
        const bool healthy = pod->ready && !pod->trouble && !pod->terminating();
        if (!healthy && !pod->finished && pod->owner == owner->id.uid) owned.push_back(pod);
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
    return evidence_.reported && evidence_.reported->reason == cause.reason;
  }

  std::optional<Stall> RefusedWrite() const {
    if (evidence_.refused_write)
      return Stall{"WriteRefused", kube::Printable(*evidence_.refused_write)};
    for (const apps::ReplicaSet* each : evidence_.replica_sets) {
      const apps::Condition* failure = FindCondition(each->status.conditions, "ReplicaFailure");
      if (each->size > 0 && failure != nullptr && failure->status == "True" &&
          failure->reason == "FailedCreate") {
        return Stall{"FailedCreate", "ReplicaSet \"" + each->id.name + "\" cannot create pods: " +
                                         kube::Printable(failure->message)};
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

    const apps::Trouble& trouble = *affected.front()->trouble;
    const std::string subject = SubjectOf(*affected.front(), /*blame_container=*/true) + ' ' +
                                std::string(cause.predicate) + ": ";
    return Stall{std::string(cause.reason),
                 subject + SteadyDetail(cause, subject, trouble) + CountOf(affected)};
  }

  // A failing pull alternates between the registry's answer and a note that it is backing off.
  // What is on record stays, unless a text has given way to another of its own sort. This reads the
  // message that Troubled wrote.
  std::string SteadyDetail(const PodCause& cause, std::string_view subject,
                           const apps::Trouble& trouble) const {
    if (cause.kind != Kind::kImagePull || !WasReported(cause)) return trouble.detail;
    std::string_view recorded = evidence_.reported->message;
    if (!recorded.starts_with(subject)) return trouble.detail;
    recorded.remove_prefix(subject.size());
    recorded = recorded.substr(0, recorded.rfind(kCountOpening));
    const bool keep = trouble.detail.starts_with("Back-off") != recorded.starts_with("Back-off");
    return keep ? std::string(recorded) : trouble.detail;
  }

  std::optional<Stall> Overdue() {
    if (!evidence_.deadline) return std::nullopt;
    // Stored times are cut to whole seconds. One more makes sure that the full time was given.
    const std::chrono::seconds allowed = *evidence_.deadline + std::chrono::seconds(1);

    Pods affected;
    for (const Pod* pod : terminating_) {
      if (Reached(pod->grace_ends + allowed)) affected.push_back(pod);
    }
    if (!affected.empty()) {
      return Stall{"PodsTerminating",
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
    return Stall{"NotReady", SubjectOf(pod, pod.trouble && !pod.trouble->container_ready) +
                                 " has not been ready since " +
                                 kube::api::FormatTimestamp(pod.unready_since) +
                                 (explained ? ": " + pod.trouble->detail : "") + CountOf(affected)};
  }

  const Evidence& evidence_;
  const apps::Timestamp now_;
  Pods wanted_;  // The unhealthy ones of ReplicaSets that are meant to have pods.
  Pods terminating_;
  std::optional<apps::Timestamp> recheck_at_;
};

}  // namespace

Diagnosis Diagnose(const Evidence& evidence, apps::Timestamp now) {
  return Examination(evidence, now).Conclude();
}

}  // namespace deployment_controller::diagnosis
