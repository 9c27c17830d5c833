#include "test/simulation/model/release_manager.h"

#include <algorithm>

#include "rollout/records/annotations.h"
#include "rollout/records/policy.h"
#include "test/simulation/model/colleagues.h"

namespace deployment_controller::simulation {
namespace {

constexpr std::string_view kManager = "user";
constexpr std::chrono::seconds kCommandLife(10);

void Send(World& world, ReplicaSetRecord& canary, size_t id, std::string_view how) {
  const SentCommand& command = canary.commands.at(id);
  canary.object.annotations.Set(
      rollout::kCanaryCommand,
      CommandText(canary.object.id.name, id, command, canary.visits.at(command.visit)));
  world.server.replica_sets.Commit(canary, {kManager, how});
}

// The built-in controller would copy to the present ReplicaSet what an undo has left on the
// Deployment.
void CopyCommandBack(World& world, const apps::Deployment& deployment, ReplicaSetRecord& canary) {
  const auto copy = deployment.annotations.Find(rollout::kCanaryCommand);
  if (!copy) return;
  canary.object.annotations.Set(rollout::kCanaryCommand, *copy);
  world.server.replica_sets.Commit(canary, {kManager, "copies a command"});
}

void ChangeMetrics(World& world) {
  constexpr const char* kNames[] = {"are healthy", "are missing", "show errors of the canary",
                                    "show an outage"};
  world.metrics = world.random.OneOf({Metrics::kHealthy, Metrics::kHealthy, Metrics::kMissing,
                                      Metrics::kCanaryFails, Metrics::kOutage, Metrics::kOutage});
  world.has_had_outage = world.has_had_outage || world.metrics == Metrics::kOutage;
  world.journal.Note("metrics", kNames[static_cast<size_t>(world.metrics)]);
}

}  // namespace

std::string ChoosePlan(World& world) {
  Random& random = world.random;
  if (random.Percent(7)) return "1 1s, half 1m";
  std::string text;
  for (int left = 1 + random.Below(3); left > 0; --left) {
    const bool previews = world.has_routes && random.Percent(text.empty() ? 25 : 8);
    const bool switches = text.find("preview") != std::string::npos && random.Percent(50);
    text += previews   ? "preview "
            : switches ? "100% "
                       : random.OneOf({"1 ", "1 ", "2 ", "25% ", "50% ", "100% "});
    text += random.OneOf({"0s", "1s", "3s", "3s", "10m", "manual", "manual", "manual"});
    if (left > 1) text += ", ";
  }
  return text;
}

void ChooseTesters(World& world, apps::Deployment& deployment) {
  if (!world.has_testers) return;
  deployment.annotations.Erase(rollout::kTesters);
  if (deployment.annotations.Get(rollout::kRoute).starts_with("httproute/")) {
    deployment.annotations.Set(
        rollout::kTesters,
        world.random.OneOf({"x-canary: yes", "x-canary: yes", "x-tester: 1", "none"}));
  }
}

void ChooseRouteAndChecks(World& world, apps::Deployment& deployment) {
  Random& random = world.random;
  deployment.annotations.Erase(rollout::kRoute);
  deployment.annotations.Erase(rollout::kChecks);
  if (world.has_routes && random.Percent(85))
    deployment.annotations.Set(rollout::kRoute,
                               random.OneOf({"httproute/shop", "httproute/shop", "httproute/shop",
                                             "httproute/shop, httproute/inner", "service/front"}));
  ChooseTesters(world, deployment);
  if (world.has_checks && random.Percent(85)) {
    deployment.annotations.Set(
        rollout::kChecks,
        random.Percent(7) ? "typo < 1%" : random.OneOf({"error-rate < 1%", "error-rate < 2%"}));
  }
}

void SetDefaultPlan(World& world, const std::string& ns, std::optional<std::string_view> plan) {
  Table<NamespaceRecord>& table = world.server.namespaces;
  NamespaceRecord* record = table.Find("", ns);
  if (record == nullptr) record = &table.Add({{.id = {"", ns}}}, {"admin", "creates"});
  record->object.annotations = {};
  if (plan) record->object.annotations.Set(rollout::kCanaryPlan, *plan);
  table.Commit(*record, {"admin", "edits"});
}

void EditPlan(World& world, DeploymentRecord& deployment) {
  Random& random = world.random;
  const std::string& ns = deployment.object.id.ns;
  apps::StringMap& annotations = deployment.object.annotations;
  const std::string own(annotations.Get(rollout::kCanaryPlan));
  deployment.recovery.reset();
  const int roll = random.Below(100);
  if (roll < 15) return SetDefaultPlan(world, ns, ChoosePlan(world));
  if (roll < 22) return SetDefaultPlan(world, ns, std::nullopt);
  if (own.empty() || roll < 55) {
    annotations.Set(rollout::kCanaryPlan, ChoosePlan(world));
  } else if (roll < 75) {
    annotations.Set(rollout::kCanaryPlan, own.substr(0, own.rfind(',')));
  } else if (roll < 82) {
    annotations.Set(rollout::kCanaryPlan, "none");
  } else {
    annotations.Erase(rollout::kCanaryPlan);
  }
  world.server.CommitSpec(deployment, {kManager, "edits the plan"});
}

ReplicaSetRecord* LatestRevision(World& world, const apps::Deployment& deployment) {
  const std::vector<ReplicaSetRecord*> all = world.server.ClaimedBy(deployment);
  return all.empty() ? nullptr : std::ranges::max(all, {}, &ReplicaSetRecord::revision);
}

bool GiveCommand(World& world, const DeploymentRecord& deployment, std::string_view verb) {
  ReplicaSetRecord* canary = LatestRevision(world, deployment.object);
  if (canary == nullptr || canary->visits.empty()) return false;
  canary->commands.push_back({verb, canary->visits.size() - 1, world.clock.Wall() + kCommandLife});
  Send(world, *canary, canary->commands.size() - 1, "commands");
  return true;
}

void ReplayLastCommand(World& world, const DeploymentRecord& deployment) {
  ReplicaSetRecord* canary = LatestRevision(world, deployment.object);
  if (canary == nullptr || canary->commands.empty()) return;
  Send(world, *canary, canary->commands.size() - 1, "replays a command");
}

void GiveAnyCommand(World& world, const DeploymentRecord& deployment) {
  Random& random = world.random;
  ReplicaSetRecord* canary = LatestRevision(world, deployment.object);
  if (canary == nullptr || canary->visits.empty()) return;
  std::vector<SentCommand>& commands = canary->commands;
  const int roll = random.Below(100);
  if (roll < 25 && !commands.empty()) {
    return Send(world, *canary, random.Below(std::ssize(commands)), "replays a command");
  }
  if (roll >= 95) {
    canary->object.annotations.Erase(rollout::kCanaryCommand);
    return world.server.replica_sets.Commit(*canary, {kManager, "withdraws a command"});
  }
  const bool aborted = canary->account.aborted;
  SentCommand command{
      random.OneOf({"promote", "promote", "promote", "promote-full", "abort", "abort", "retry"}),
      canary->visits.size() - 1, world.clock.Wall() + kCommandLife};
  if (aborted && random.Percent(50)) command.verb = "retry";
  if (random.Percent(15)) command.visit = random.Below(std::ssize(canary->visits));
  if (random.Percent(10)) command.expires -= kCommandLife + std::chrono::seconds(1);
  commands.push_back(command);
  Send(world, *canary, commands.size() - 1, "commands");
}

void DamageRecord(World& world, const apps::Deployment& deployment) {
  ReplicaSetRecord* canary = LatestRevision(world, deployment);
  if (canary == nullptr || deployment.paused) return;
  const std::string& name = canary->object.id.name;
  const std::string own_stable =
      " stage=finishing standing=served before-plan=0 attempt=1 step=1 steps=1 stable=" + name +
      " revision=" + std::to_string(canary->revision());
  const std::string text =
      world.random.OneOf<std::string>({"", name + "/v1 step=x", name + "/v1" + own_stable});
  canary->object.annotations.Set(rollout::kCanaryState, text);
  if (text.empty()) canary->object.annotations.Erase(rollout::kCanaryState);
  world.server.replica_sets.Commit(*canary, {kManager, "damages the record"});

  // The plan starts again, and counts its places anew. Nobody still names one of the earlier ones.
  for (Place& place : canary->visits) place.attempt = 0;
  canary->account.announced = false;
  canary->account.finished = canary->account.finished || canary->proven;
  canary->proven =
      canary->proven && (name == LastGoodOf(deployment) || name == PreviousGoodOf(deployment));
}

void UndoWithKubectl(World& world, DeploymentRecord& deployment, ReplicaSetRecord& source) {
  apps::StringMap annotations = source.object.annotations;
  for (const std::string_view key :
       {rollout::kRevision, rollout::kRevisionHistory, rollout::kDesiredReplicas,
        rollout::kMaxReplicas, rollout::kRollbackTo}) {
    annotations.Erase(key);
    if (const auto kept = deployment.object.annotations.Find(key)) annotations.Set(key, *kept);
  }
  deployment.object.annotations = std::move(annotations);
  deployment.meaning = source.stored;
  // It now has the very template of the Deployment, so admission's edit will never be recorded.
  if (source.stored != source.submitted &&
      !source.object.annotations.Find(rollout::kStoredTemplate)) {
    source.unrecognizable = true;
  }
  deployment.recovery.reset();
  world.server.CommitSpec(deployment, {kManager, "runs kubectl rollout undo"});
}

void ManageRelease(World& world, DeploymentRecord& deployment) {
  if (world.has_routes && world.random.Percent(35))
    return MeddleWithRoutes(world, deployment.object.id.ns);
  if (world.has_checks && world.random.Percent(30)) return ChangeMetrics(world);
  if ((world.has_routes || world.has_checks) && world.random.Percent(10)) {
    ChooseRouteAndChecks(world, deployment.object);
    if (world.random.Percent(40)) deployment.object.annotations.Erase(rollout::kRoute);
    ChooseTesters(world, deployment.object);
    return world.server.CommitSpec(deployment, {kManager, "edits the route and the checks"});
  }
  const int roll = world.random.Below(100);
  if (roll < 60) return GiveAnyCommand(world, deployment);
  if (roll < 88) return EditPlan(world, deployment);

  std::vector<ReplicaSetRecord*> all = world.server.ClaimedBy(deployment.object);
  ReplicaSetRecord* const* chosen = world.random.Among(all);
  if (chosen == nullptr) return;
  // kubectl refuses during a pause, and skips a revision that has the present template.
  if (deployment.object.paused || (*chosen)->stored == deployment.meaning) {
    return CopyCommandBack(world, deployment.object, **chosen);
  }
  UndoWithKubectl(world, deployment, **chosen);
}

}  // namespace deployment_controller::simulation
