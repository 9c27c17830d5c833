#include "test/simulation/model/rival.h"

namespace deployment_controller::simulation {
namespace {

void WriteObservedGeneration(World& world, DeploymentRecord& deployment, int64_t generation) {
  deployment.object.status.observed_generation = generation;
  deployment.object.observed_by = kRival;
  deployment.answered_by_rival = true;
  world.server.deployments.Commit(deployment, {kRival, "reports"});
}

}  // namespace

void AnswerAsRival(World& world, DeploymentRecord& deployment) {
  apps::Deployment& object = deployment.object;
  if (object.status.observed_generation >= object.generation) return;
  object.status.counts.updated = 0;
  for (const ReplicaSetRecord* each : world.server.ClaimedBy(object)) {
    if (!each->StandsFor(deployment.meaning)) continue;
    object.status.counts.updated = each->object.status.replicas;
    break;
  }
  WriteObservedGeneration(world, deployment, object.generation);
}

void RestoreStatusFromBackup(World& world, DeploymentRecord& deployment) {
  WriteObservedGeneration(world, deployment, deployment.object.generation + 100);
}

}  // namespace deployment_controller::simulation
