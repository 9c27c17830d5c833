#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/meta.h"
#include "apps/pod_template.h"
#include "kube/api/identity.h"
#include "kube/util/clock.h"
#include "rollout/records/canary_record.h"

// What earlier passes of this process have learned about one Deployment. A restart loses it, so
// every decision must be safe without it. "The executor" is controller/pass/executor.h.
namespace deployment_controller::rollout {

// A step that has failed in a way that the Deployment's status should show.
struct FailedWrite {
  bool create = false;  // The step was to create the ReplicaSet of the present template.
  std::string message;

  bool operator==(const FailedWrite&) const = default;
};

// An edit that admission made to a ReplicaSet's template, in answer to a write of ours.
struct AdmissionEdit {
  kube::api::Uid replica_set;
  apps::TemplateDigest stood_for;  // The Deployment's template that the ReplicaSet stands for.
  apps::TemplateDigest stored;     // The template that the server has stored instead.

  bool operator==(const AdmissionEdit&) const = default;
};

// A ReplicaSet that was found to have the Deployment's template. That stays true until somebody
// else edits one of the two, even if another apiserver version then renders their templates
// differently.
struct TemplateMatch {
  kube::api::Uid replica_set;
  int64_t replica_set_generation = 0;  // The executor keeps it up with our own writes.
  int64_t deployment_generation = 0;
  // The digests that the Deployment has had with this ReplicaSet, one for each of the last two
  // apiserver versions that have rendered it. The latest comes first.
  std::array<apps::TemplateDigest, 2> digests;
  // A write of ours may have raised the ReplicaSet's generation without our hearing of it. The
  // executor sets this, and it is cleared when the ReplicaSet is matched at a newer generation.
  bool unconfirmed_write = false;
  // The digests have matched at some time. Otherwise only a stored status has said so.
  bool proved = false;

  bool operator==(const TemplateMatch&) const = default;
};

// The last two revisions that were good, by the UIDs of their ReplicaSets.
struct GoodHistory {
  kube::api::Uid last;
  kube::api::Uid previous;
  bool last_in_trouble = false;  // As in good_revisions.h.
  // The revision that most recently stopped being good. The stored records may still name it.
  kube::api::Uid dropped;

  bool operator==(const GoodHistory&) const = default;
};

// How far the rollout of one template has got, for a Deployment with on-failure or a plan.
// TrackProgress sets every field. It starts a new record for each new template, and for each step.
struct ProgressRecord {
  // The template that it is about, and that template's ReplicaSet if there is one yet.
  apps::TemplateDigest digest;
  kube::api::Uid replica_set;
  // The step that it is about. It is empty where no plan applies.
  std::optional<CanaryPlace> place;
  bool finishing = false;

  // The highest size and counts of that ReplicaSet so far, and the fewest pods of all others.
  int32_t size = 0;
  int32_t updated = 0;
  int32_t ready = 0;
  int32_t available = 0;
  int64_t old_pods = 0;
  // Under a plan, the fewest replicas of all versions but stable. A step may have to shrink them.
  int64_t beside_stable = 0;
  // One of those has improved, and Progressing does not show it yet. A status write clears it.
  bool unreported = false;
  // The deadline counts from no earlier than this. It is the end of the old pods' grace period, or
  // the moment when the rollout stopped waiting for them.
  apps::Timestamp drain_ends;
  // spec.replicas, and how often it has changed since the last progress.
  int64_t desired = 0;
  int rescales = 0;
  // The part of the deadline that had passed when the clock last stopped, at 0 replicas or for a
  // drain. It still counts afterwards. Progress, a pause and a new template clear it.
  std::chrono::seconds used_up{0};

  // The template has been complete without replicas, and so has not been tried.
  bool released_at_zero = false;

  // True where another controller writes Progressing. The fields below then keep our own deadline.
  bool keeps_deadline = false;
  // When that deadline last started. It is empty while the deadline is not running.
  std::optional<apps::Timestamp> running_since;
  // This process met the rollout on its way, so a stored timeout is believed. Progress clears it.
  bool start_unknown = false;
  // The deadline has passed. Progress clears it.
  bool expired = false;
};

// A jump of the daemon's wall clock that came after Progressing was last renewed.
struct ClockJump {
  apps::Timestamp renewed;  // The lastUpdateTime of that Progressing condition.
  std::chrono::seconds by{0};

  bool operator==(const ClockJump&) const = default;
};

// The same for the stopwatch that runs in a plan's record. The next record has the jump worked in.
struct ClockJumpInPlan {
  Moment since;  // The start of that stopwatch's run.
  std::chrono::seconds by{0};

  bool operator==(const ClockJumpInPlan&) const = default;
};

// What the latest look at a plan's routes has found. TrackRoute sets every field.
struct RouteNotes {
  std::string named;    // The values of the annotations for the route and the testers.
  std::string problem;  // Why those routes are of no use, or an empty text.
  bool is_new = false;  // They have not been looked at since they were named.
};

// The last two runs of a canary container that have ended. A pod's status has only the last.
struct ContainerRuns {
  kube::api::Uid pod;
  std::string container;
  int32_t exits = 0;
  apps::Timestamp last_began;
  apps::Timestamp previous_began;  // The epoch if this process has not seen that run.

  bool operator==(const ContainerRuns&) const = default;
};

// The template and the ConfigMaps as they were last seen, while they have no revision yet.
struct UnsettledConfig {
  int64_t generation = 0;
  apps::TemplateDigest digest;
  std::vector<std::string> names;  // They stand for the contents.
  kube::SteadyTime last;           // When any of that last changed.
  kube::SteadyTime first;          // The first of the changes that have had no rest between them.
};

// A member of a group whose template waits for its first step, as for a ConfigMap.
struct Arrival {
  apps::TemplateDigest digest;  // Of the template as it was applied.
  int32_t round = 0;            // The round in which it will join. It is 0 if nothing waits.

  bool operator==(const Arrival&) const = default;
};

// How the latest revision has ended, as Progressing has said. A pause overwrites that condition.
struct Ending {
  int64_t revision = 0;
  apps::Timestamp time;
  bool has_failed = false;

  bool operator==(const Ending&) const = default;
};

struct PodListRecord;

// A recovery waits until a pass has found the cause of the failure, and has tried to store it.
enum class CauseState { kNoRecovery, kToBeRecorded, kRecorded };

struct Hints {
  // UpdateHints keeps these current, each time that a pass looks at its snapshot.

  // It is replaced whenever a ReplicaSet is found to have the template, and never cleared.
  TemplateMatch match;
  // For this generation, repeated reads found no matching ReplicaSet, so later passes skip those
  // reads. It is only ever replaced.
  int64_t distinct_generation = 0;
  // The next revision at that time. A ReplicaSet that has appeared since was not among those read.
  int64_t distinct_revision = 0;
  // It is kept even without on-failure, in case that annotation comes later.
  GoodHistory good;
  // Null unless the rollout is guarded and has a deadline, and while the present template is
  // complete with replicas.
  std::shared_ptr<const ProgressRecord> progress;
  // Null unless the Deployment has a plan with a route.
  std::shared_ptr<const RouteNotes> route;
  // It is empty unless a plan is under way.
  std::vector<ContainerRuns> runs;
  Arrival arrival;
  Ending ending;

  // The wall clock minus the steady clock. A change of it is a jump of the wall clock.
  std::optional<kube::Duration> clock_offset;
  // Set at each jump. It stops counting when Progressing is renewed.
  ClockJump clock_jump;
  ClockJumpInPlan plan_clock_jump;
  // The jumps since the last pass that knew which ReplicaSet has the template.
  std::chrono::seconds unapplied_jump{0};
  // UpdateHints begins and ends a recovery here. The status writer moves it on to kRecorded.
  CauseState cause = CauseState::kNoRecovery;
  kube::api::Uid cause_is_of;  // The failed ReplicaSet. It is empty if the template has none.
  // Its revision, and the attempt that was aborted. That is 0 for a failure without a plan.
  std::pair<int64_t, int32_t> cause_is_of_attempt;

  // The template that the stored Progressing condition is about, and its ReplicaSet. The end of a
  // pass sets them, and so does an undo. A pass clears the template whenever
  // observedGeneration is no longer `progressing_generation`, because somebody else, or a write
  // without a reply, has then written the condition.
  std::optional<apps::TemplateDigest> progressing_template;
  kube::api::Uid progressing_replica_set;
  int64_t progressing_generation = 0;

  // RollOutConfig sets it, and clears it once the latest revision has the template.
  std::shared_ptr<const UnsettledConfig> config_change;
  // RollOutConfig has found that this generation's template is not that of this revision, whatever
  // its ConfigMaps are. It is only ever replaced.
  std::pair<int64_t, int64_t> generation_unlike_revision;

  // When the executor last resized or adopted a ReplicaSet. It is only ever replaced.
  kube::WallTime last_resize;
  // The executor sets it with each list of the pods, and keeps it up with each resize. A plan with
  // no steps clears it, unless the rollout waits for room. See pod_list_record.h.
  std::shared_ptr<const PodListRecord> pod_list;
  // Set when a step fails. A new generation clears it, and so does a plan with no steps left.
  std::optional<FailedWrite> failed_write;
  // The executor adds an edit when a reply shows it, and removes it once RecordTemplates has put it
  // into the ReplicaSet's annotations.
  std::vector<AdmissionEdit> unrecorded_edits;
  // The name of a ReplicaSet whose owner or labels admission changed as we created it. The executor
  // sets or clears it with each create.
  std::string disowned;

  bool operator==(const Hints&) const = default;
};

}  // namespace deployment_controller::rollout
