#include "rollout/template_identity.h"

#include <algorithm>

#include "apps/template_shape.h"
#include "rollout/annotations.h"
#include "rollout/rollout.h"

namespace deployment_controller::rollout {
namespace {

using apps::TemplateDigest;

constexpr std::string_view kMayBeADefault =
    "the difference may be a default that an apiserver upgrade added";

// The ten ReplicaSets that the default revisionHistoryLimit keeps, and the one that is running.
constexpr size_t kMostLookAlikes = 11;

// What kSubmittedTemplate ("NAME/DIGEST") and kStoredTemplate ("NAME/DIGEST/SHAPE") say. They count
// only on the ReplicaSet called NAME, because `kubectl rollout undo` and the built-in controller
// copy annotations to other ReplicaSets.
struct TemplateRecord {
  std::optional<TemplateDigest> submitted;
  std::optional<TemplateDigest> stored;
  std::string_view shape;
};

TemplateRecord RecordOf(const apps::ReplicaSet& replica_set) {
  const auto read = [&](std::string_view key) {
    const auto [name, rest] = kube::api::SplitKey(replica_set.annotations.Get(key));
    return name == replica_set.id.name ? rest : std::string_view();
  };
  const auto [stored, shape] = kube::api::SplitKey(read(kStoredTemplate));
  return {TemplateDigest::Parse(read(kSubmittedTemplate)), TemplateDigest::Parse(stored), shape};
}

// Whether the templates of the Deployment and the ReplicaSet are the recorded ones, apart from
// fields that both have gained. A field that only the Deployment has gained is a user's edit. A
// field that only the ReplicaSet has gained is allowed: it may be a default in a sidecar that
// admission added.
bool OnlyGainedDefaults(const apps::ReplicaSet& replica_set, const Snapshot& snapshot) {
  const auto stored_template = snapshot.facts.stored_templates.find(replica_set.id.name);
  if (stored_template == snapshot.facts.stored_templates.end()) return false;
  const TemplateRecord record = RecordOf(replica_set);
  const std::optional<apps::TemplateShape> shape = apps::TemplateShape::Parse(record.shape);
  if (!record.submitted || !record.stored || !shape) return false;

  const auto wanted = shape->Apply(snapshot.deployment->pod_template);
  const auto stored = shape->Apply(stored_template->second);
  return wanted.inside == record.submitted && stored.inside == record.stored &&
         !wanted.outside.empty() &&
         std::includes(stored.outside.begin(), stored.outside.end(), wanted.outside.begin(),
                       wanted.outside.end());
}

const AdmissionEdit* UnrecordedEdit(const apps::ReplicaSet& replica_set, const Snapshot& snapshot) {
  for (const AdmissionEdit& edit : snapshot.hints.unrecorded_edits) {
    if (edit.replica_set == replica_set.id.uid && edit.stored == replica_set.digest) return &edit;
  }
  return nullptr;
}

// Whether admission has made an edit that may not be recorded yet, as after a crash or a lost
// reply. It must be recorded before the first resize, which raises the generation and so hides it.
bool EditedByAdmission(const apps::ReplicaSet& replica_set, const Snapshot& snapshot) {
  if (UnrecordedEdit(replica_set, snapshot) != nullptr) return true;
  if (replica_set.generation > 1) return false;
  const TemplateRecord record = RecordOf(replica_set);
  return record.submitted && !record.stored &&
         record.submitted->outline != replica_set.digest.outline;
}

// The ReplicaSets whose template may differ from the Deployment's only by new defaults, because it
// has the same outline. The latest revision comes first.
ReplicaSets LookAlikes(const Rollout& rollout) {
  ReplicaSets found;
  for (const apps::ReplicaSet* each : rollout.all) {
    const TemplateRecord record = RecordOf(*each);
    const uint64_t outline = rollout.deployment.digest.outline;
    const bool alike = each->digest.outline == outline ||
                       (record.stored && record.submitted && record.submitted->outline == outline);
    if (alike) found.insert(found.begin(), each);
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const auto* a, const auto* b) { return RevisionOf(*a) > RevisionOf(*b); });
  return found;
}

Step RecordStep(const apps::ReplicaSet& replica_set, const TemplateDigest& submitted,
                const Snapshot& snapshot) {
  const std::string& name = replica_set.id.name;
  const auto stored_template = snapshot.facts.stored_templates.find(name);
  if (stored_template == snapshot.facts.stored_templates.end()) {
    return {CompareTemplates{name}, "its template is not the one that was submitted"};
  }
  const auto shape =
      apps::TemplateShape::Of({snapshot.deployment->pod_template, stored_template->second});
  RecordTemplates record{
      name,
      {{kSubmittedTemplate, SubmittedAnnotation(name, submitted)},
       {kStoredTemplate, SubmittedAnnotation(name, replica_set.digest) + '/' + shape.ToString()}}};
  if (!RecordOf(replica_set).stored) {
    record.event = {"TemplateModified",
                    "The pod template stored in replica set " + name +
                        " is not the one submitted: an admission webhook edited it, or the "
                        "server dropped a field. It stands for the submitted template."};
  }
  return {std::move(record), "a later edit must be told from admission's"};
}

}  // namespace

TemplateDigest TemplateBehind(const apps::ReplicaSet& replica_set, const Snapshot& snapshot) {
  const TemplateDigest& wanted = snapshot.deployment->digest;
  if (replica_set.digest == wanted || OnlyGainedDefaults(replica_set, snapshot)) return wanted;
  if (const AdmissionEdit* edit = UnrecordedEdit(replica_set, snapshot)) return edit->stood_for;

  const TemplateRecord record = RecordOf(replica_set);
  // Without a record of the stored template, only generation 1 proves that nobody has edited it.
  const bool untouched =
      record.stored ? *record.stored == replica_set.digest : replica_set.generation <= 1;
  return untouched ? record.submitted.value_or(replica_set.digest) : replica_set.digest;
}

bool StandsForTemplate(const apps::ReplicaSet& replica_set, const Snapshot& snapshot) {
  return TemplateBehind(replica_set, snapshot) == snapshot.deployment->digest;
}

std::string SubmittedAnnotation(std::string_view name, const TemplateDigest& digest) {
  return std::string(name) + '/' + digest.ToString();
}

Steps ReadEarlierLookAlikes(const Rollout& rollout) {
  const ReplicaSets alike = LookAlikes(rollout);
  Steps reads;
  for (size_t i = 1; i < std::min(alike.size(), kMostLookAlikes); ++i) {
    const std::string& name = alike[i]->id.name;
    if (rollout.snapshot.facts.stored_templates.contains(name)) continue;
    reads.push_back({ReadReplicaSet{name}, kMayBeADefault});
  }
  return reads;
}

Steps SettleIdentity(const Rollout& rollout) {
  const Snapshot& snapshot = rollout.snapshot;
  if (rollout.current == nullptr && !snapshot.facts.templates_compared) {
    if (const ReplicaSets alike = LookAlikes(rollout); !alike.empty()) {
      return {{CompareTemplates{alike.front()->id.name}, kMayBeADefault}};
    }
  }
  for (const apps::ReplicaSet* each : rollout.all) {
    // After an upgrade, every old ReplicaSet differs from its record. That is not worth a write.
    if (each != rollout.current && !EditedByAdmission(*each, snapshot)) continue;
    const TemplateDigest submitted = TemplateBehind(*each, snapshot);
    if (submitted == each->digest) continue;
    const TemplateRecord record = RecordOf(*each);
    if (record.submitted != submitted || record.stored != each->digest) {
      return {RecordStep(*each, submitted, snapshot)};
    }
  }
  return {};
}

}  // namespace deployment_controller::rollout
