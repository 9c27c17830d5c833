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

// As many as the default revisionHistoryLimit keeps, beside the running one.
constexpr size_t kMostLookAlikes = 11;

// Both annotations start with "<ReplicaSet>/", since `kubectl rollout undo` and the built-in
// controller carry them to other ReplicaSets. Then comes a digest and, in the second, "/<shape>".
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

// Whether the two templates are the recorded ones, but for fields that both have gained. What only
// the Deployment gained is a user's edit. What only the ReplicaSet gained may be a default inside
// something that admission added.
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

// Whether admission is known to have made an edit that may not be on record. The first resize would
// hide one that a crash, or a lost reply, has kept from being recorded.
bool EditedByAdmission(const apps::ReplicaSet& replica_set, const Snapshot& snapshot) {
  if (UnrecordedEdit(replica_set, snapshot) != nullptr) return true;
  if (replica_set.generation > 1) return false;
  const TemplateRecord record = RecordOf(replica_set);
  return record.submitted && !record.stored &&
         record.submitted->outline != replica_set.digest.outline;
}

// The ReplicaSets that an upgraded apiserver might show to be the same after all, the latest first.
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
    record.notice = {"TemplateModified",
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
  // Until what was stored is on record, only the first generation shows that nobody has edited it.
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
    // After an upgrade every old ReplicaSet differs from its record, and is best left alone.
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
