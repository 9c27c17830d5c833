#include "test/simulation/model/api_server.h"

#include <algorithm>

#include "rollout/records/annotations.h"
#include "rollout/records/policy.h"

namespace deployment_controller::simulation {
namespace {

void NoteGuards(DeploymentRecord& record) {
  const apps::Deployment& object = record.object;
  if (!object.deadline || !object.annotations.Find(rollout::kOnFailure))
    record.always_guarded = false;
}

}  // namespace

DeploymentRecord& ApiServer::CreateDeployment(DeploymentRecord record, const Change& change) {
  record.object.generation = 1;
  record.object.created = kube::api::ToTimestamp(clock_.Wall());
  record.reported_template = record.progressing_template = record.meaning;
  // Which revisions were left in trouble was in the status of an earlier Deployment, which has
  // gone.
  for (ReplicaSetRecord& each : replica_sets.rows) {
    if (each.object.id.ns == record.object.id.ns) each.left_in_trouble = false;
  }
  NoteGuards(record);
  RenderInto(record);
  return deployments.Add(std::move(record), change);
}

void ApiServer::CommitSpec(DeploymentRecord& record, const Change& change) {
  ++record.object.generation;
  NoteGuards(record);
  RenderInto(record);
  deployments.Commit(record, change);
}

ReplicaSetRecord& ApiServer::CreateReplicaSet(const apps::Deployment& owner,
                                              const apps::NewReplicaSet& wanted,
                                              const Change& change) {
  ReplicaSetRecord record{.submitted = MeaningOf(owner)};
  record.stored = record.submitted;
  record.stored.injected = record.stored.injected || webhook_;
  record.unrecognizable = record.stored != record.submitted &&
                          owner.digest != Render(record.submitted, upgraded_).digest;
  record.tried = wanted.size > 0;
  record.object = {.id = {owner.id.ns, wanted.name},
                   .generation = 1,
                   .created = kube::api::ToTimestamp(clock_.Wall()),
                   .owner = owner.id.uid,
                   .labels = owner.selector.match_labels,
                   .annotations = wanted.annotations,
                   .size = wanted.size,
                   .min_ready_seconds = owner.min_ready_seconds,
                   .digest = Render(record.stored, upgraded_).digest,
                   .copies = apps::CopiesAmong(record.stored.config_maps)};
  record.object.labels.Set(apps::kHashLabel, wanted.hash);
  return replica_sets.Add(std::move(record), change);
}

std::vector<ReplicaSetRecord*> ApiServer::ClaimedBy(const apps::Deployment& deployment) {
  std::vector<ReplicaSetRecord*> claimed;
  for (ReplicaSetRecord& each : replica_sets.rows) {
    if (Claims(deployment, each.object)) claimed.push_back(&each);
  }
  return claimed;
}

bool ApiServer::SameVersion(const apps::Deployment& deployment, const Template& a,
                            const Template& b) {
  const auto is_both = [&](const auto* each) { return each->StandsFor(a) && each->StandsFor(b); };
  return a == b || std::ranges::any_of(ClaimedBy(deployment), is_both);
}

std::optional<Plan> ApiServer::PlanFor(const apps::Deployment& deployment) {
  const NamespaceRecord* ns = namespaces.Find("", deployment.id.ns);
  return PlanOf(deployment, ns != nullptr ? &ns->object : nullptr,
                /*lacks_route=*/routes.Find(deployment.id.ns, kRouteName) == nullptr);
}

bool ApiServer::NewerAnswersRequest() {
  newer_answered_last_ = turns_ == Turns::kStrictly ? !newer_answered_last_ : NewerServesWatch();
  return newer_answered_last_;
}

void ApiServer::Upgrade() {
  turns_ = Turns::kOneVersion;
  upgraded_ = true;
  for (DeploymentRecord& each : deployments.rows) RenderInto(each);
  for (ReplicaSetRecord& each : replica_sets.rows) {
    each.object.digest = Render(each.stored, upgraded_).digest;
    each.unrecognizable =
        each.stored != each.submitted && !each.object.annotations.Find(rollout::kStoredTemplate);
  }
}

void ApiServer::RenderInto(DeploymentRecord& record) const {
  const Rendering& rendering = Render(record.meaning, upgraded_);
  record.object.pod_template = rendering.bytes;
  record.object.digest = rendering.digest;
  record.object.config_use = rendering.config_use;
}

void RenderAs(bool upgraded, apps::Deployment& deployment) {
  const Rendering& rendering = Render(MeaningOf(deployment.digest), upgraded);
  deployment.pod_template = rendering.bytes;
  deployment.digest = rendering.digest;
  deployment.config_use = rendering.config_use;
}

void RenderAs(bool upgraded, apps::ReplicaSet& replica_set) {
  replica_set.digest = Render(MeaningOf(replica_set.digest), upgraded).digest;
}

}  // namespace deployment_controller::simulation
