#include "test/simulation/model/records.h"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"

namespace deployment_controller::simulation {
namespace {

std::string_view ReasonOf(std::string_view type, const apps::Deployment& deployment) {
  const auto* condition = FindCondition(deployment.status.conditions, type);
  return condition != nullptr ? condition->reason : std::string_view();
}

std::string_view NamedBy(std::string_view type, const apps::Deployment& deployment) {
  const auto* condition = FindCondition(deployment.status.conditions, type);
  return condition != nullptr ? rollout::NamedReplicaSet(*condition) : std::string_view();
}

std::ostream& operator<<(std::ostream& out, const kube::api::Identity& id) {
  return out << id.Key() << '@' << id.version.text();
}

void PrintAnnotations(std::ostream& out, const apps::StringMap& annotations) {
  for (const auto& [key, value] : annotations.Entries()) {
    if (key == rollout::kSubmittedTemplate || key == rollout::kRevisionHistory ||
        key == rollout::kHistory)
      continue;
    out << ' ' << key.substr(key.find('/') + 1);
    if (key == rollout::kStoredTemplate) continue;
    const char* quote = value.find(' ') != std::string_view::npos ? "\"" : "";
    out << '=' << quote << value << quote;
  }
}

}  // namespace

int64_t ReplicaSetRecord::revision() const { return rollout::RevisionOf(object).value_or(0); }

void ReplicaSetRecord::NotePlace() {
  const auto number = [&](std::string_view field) {
    return rollout::ParseInteger(FieldOf(object, rollout::kCanaryState, field)).value_or(0);
  };
  const Place place{number("revision"), number("attempt"), number("step")};
  if (HasPlace() && (visits.empty() || visits.back() != place)) visits.push_back(place);
}

bool ShowsComplete(const apps::Deployment& deployment) {
  const apps::DeploymentCounts& counts = deployment.status.counts;
  return deployment.status.observed_generation == deployment.generation &&
         counts.replicas == deployment.replicas && counts.updated == deployment.replicas &&
         counts.available == deployment.replicas;
}

std::string_view ProgressingReasonOf(const apps::Deployment& deployment) {
  return ReasonOf(rollout::kProgressing, deployment);
}

std::string_view CanaryReasonOf(const apps::Deployment& deployment) {
  return ReasonOf(rollout::kCanary, deployment);
}

std::string_view ProgressingSubjectOf(const apps::Deployment& deployment) {
  return NamedBy(rollout::kProgressing, deployment);
}

std::string_view LastGoodOf(const apps::Deployment& deployment) {
  return NamedBy(rollout::kLastGoodRevision, deployment);
}

std::string_view PreviousGoodOf(const apps::Deployment& deployment) {
  return NamedBy(rollout::kPreviousGoodRevision, deployment);
}

bool Claims(const apps::Deployment& deployment, const apps::ReplicaSet& replica_set) {
  return replica_set.owner == deployment.id.uid &&
         replica_set.labels.Get("app") == deployment.selector.match_labels.Get("app");
}

std::ostream& operator<<(std::ostream& out, const DeploymentRecord& record) {
  const apps::Deployment& object = record.object;
  out << "Deployment " << object.id << " gen=" << object.generation << ' ' << record.meaning
      << " replicas=" << object.replicas;
  if (object.recreate) {
    out << " Recreate";
  } else {
    out << " floor=" << FloorOf(object) << " ceiling=" << CeilingOf(object);
  }
  if (object.deadline) out << " deadline=" << object.deadline->count();
  if (object.history_limit) out << " history=" << *object.history_limit;
  out << (object.paused ? " paused" : "") << (object.deleting ? " deleting" : "");
  PrintAnnotations(out, object.annotations);

  const apps::DeploymentCounts& counts = object.status.counts;
  out << " | observed=" << object.status.observed_generation << " pods=" << counts.replicas
      << " updated=" << counts.updated << " available=" << counts.available;
  for (const apps::Condition& condition : object.status.conditions) {
    if (condition.type == rollout::kAvailable) continue;
    out << ' ' << condition.reason;
    if (condition.type != rollout::kStalled)
      out << '(' << rollout::NamedReplicaSet(condition) << ')';
  }
  return out;
}

std::ostream& operator<<(std::ostream& out, const ReplicaSetRecord& record) {
  const apps::ReplicaSet& object = record.object;
  out << "ReplicaSet " << object.id << " gen=" << object.generation << ' ' << record.stored
      << " size=" << object.size << (object.owner.empty() ? " orphan" : "");
  PrintAnnotations(out, object.annotations);
  return out << " | observed=" << object.status.observed_generation
             << " pods=" << object.status.replicas << " available=" << object.status.available;
}

std::ostream& operator<<(std::ostream& out, const PodRecord& record) {
  return out << "Pod " << record.object.id << " of " << record.object.OwnerName();
}

std::ostream& operator<<(std::ostream& out, const ConfigMapRecord& record) {
  const apps::ConfigMap& object = record.object;
  return out << "ConfigMap " << object.id << ' ' << record.colour
             << (object.opted_out ? " opted out" : "") << " owners=" << object.deployments.size()
             << '+' << object.other_owners.size();
}

std::ostream& operator<<(std::ostream& out, const JobRecord& record) {
  constexpr const char* kStates[] = {"unfinished", "succeeded", "failed"};
  return out << "Job " << record.object.id << ' '
             << kStates[static_cast<size_t>(record.object.state)];
}

std::ostream& operator<<(std::ostream& out, const NamespaceRecord& record) {
  out << "Namespace " << record.object.id;
  PrintAnnotations(out, record.object.annotations);
  return out;
}

}  // namespace deployment_controller::simulation
