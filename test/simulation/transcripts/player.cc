#include "test/simulation/transcripts/player.h"

#include <list>
#include <optional>
#include <sstream>
#include <vector>

#include "kube/util/duration.h"
#include "test/simulation/model/colleagues.h"
#include "test/simulation/model/daemon.h"
#include "test/simulation/model/gateway.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/release_manager.h"
#include "test/simulation/model/user.h"
#include "test/simulation/model/workloads.h"
#include "test/simulation/transcripts/narrator.h"
#include "test/simulation/transcripts/settings.h"

namespace deployment_controller::simulation {
namespace {

using Words = std::vector<std::string>;

// How long a pod takes to start or to end. It is long enough for every change of the counts to get
// a status write of its own.
constexpr std::chrono::seconds kPodTime(2);

constexpr std::pair<std::string_view, Metrics> kMetricsCommands[] = {
    {"metrics are healthy", Metrics::kHealthy},
    {"metrics are missing", Metrics::kMissing},
    {"metrics show errors of the canary", Metrics::kCanaryFails},
    {"metrics show an outage", Metrics::kOutage}};

// Spaces separate the words, except between double quotes.
Words SplitWords(std::string_view line) {
  Words words(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == ' ' && !quoted) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

class Player {
 public:
  Player() {
    world_.drain_time = std::chrono::seconds(30);
    StartDaemon(Mode::kManage);
  }

  kube::Result<std::string> Play(std::string_view script) {
    std::istringstream lines{std::string(script)};
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with('#') || line.starts_with('>')) narrator_.Echo(line);
      if (!line.starts_with("> ")) continue;
      if (const kube::Result<void> done = Obey(line.substr(2)); !done)
        return done.error().Wrap(line);
      Wait(kPodTime);
      narrator_.SaySummary();
      if (const std::string_view rule = world_.journal.broken_rule(); !rule.empty()) {
        return kube::Error{kube::ErrorCode::kInvalid,
                           line + " breaks the rule: " + std::string(rule)};
      }
    }
    return narrator_.Transcript();
  }

 private:
  kube::Result<void> Obey(const std::string& command) {
    Words arguments = SplitWords(command);
    if (arguments.empty()) return Restart(command);
    const std::string verb = arguments.front();
    arguments.erase(arguments.begin());

    if (verb == "create" || verb == "inherit") return Create(arguments, verb == "inherit");
    if (verb == "edit") return Edit(arguments);
    if (command == "promote --full") return Give("promote-full");
    for (const std::string_view each : {"promote", "abort", "retry"}) {
      if (command == each) return Give(each);
    }
    for (const auto& [words, metrics] : kMetricsCommands) {
      if (command != words) continue;
      world_.metrics = metrics;
      return {};
    }
    if (verb == "wait" && arguments.size() == 1) {
      const kube::Result<kube::Duration> duration = kube::ParseDuration(arguments.front());
      if (!duration) return duration.error();
      Wait(*duration);
    } else if (verb == "refuse" && arguments.size() == 1) {
      cluster_.faults.refused_verb = arguments.front();
    } else if (command == "stop refusing") {
      cluster_.faults = {};
    } else if (command == "move pods") {
      RunKubelets(world_, 100);
    } else if (command == "move pods until they rest") {
      world_.pods_flap = false;
      while (RunKubelets(world_, 100)) Wait(kPodTime);
      world_.pods_flap = true;
    } else if (command == "delete, keeping the ReplicaSets") {
      DeleteAndOrphan();
    } else if (command == "back up and delete") {
      return BackUpAndDelete();
    } else if (command == "restore the Deployment") {
      return RestoreDeployment();
    } else if (command.starts_with("restore revision ")) {
      return RestoreReplicaSet(arguments.back());
    } else if (command == "collect the garbage") {
      while (CollectGarbage(world_)) continue;
    } else if (command == "delete the empty ReplicaSets") {
      DeleteEmptyReplicaSets();
    } else if (command == "install a sidecar webhook") {
      world_.server.InstallWebhook();
    } else if (command == "add a route") {
      world_.has_routes = true;
      CreateRoutes(world_, "shop");
    } else if (command == "put the route back") {
      RevertRoute(world_, "shop");
    } else if (command == "upgrade the apiserver") {
      world_.server.Upgrade();
    } else {
      return Restart(command);
    }
    return {};
  }

  kube::Result<void> Create(const Words& settings, bool inherited) {
    DeploymentRecord record = DefaultDeployment();
    for (const std::string& word : settings) {
      if (kube::Result<void> applied = ApplySetting(word, record); !applied) return applied;
    }
    DeploymentRecord& created = world_.server.CreateDeployment(record, {"user", "creates"});
    if (inherited) FinishAsBuiltIn(world_, created);
    narrator_.SayStatus();
    return {};
  }

  kube::Result<void> Edit(const Words& settings) {
    DeploymentRecord* record = world_.server.deployments.Find("shop", "web");
    if (record == nullptr) return kube::Error{kube::ErrorCode::kNotFound, "there is no Deployment"};
    for (const std::string& word : settings) {
      if (kube::Result<void> applied = ApplySetting(word, *record); !applied) return applied;
    }
    world_.server.CommitSpec(*record, {"user", "edits"});
    return {};
  }

  kube::Result<void> Give(std::string_view verb) {
    const DeploymentRecord* record = world_.server.deployments.Find("shop", "web");
    if (record != nullptr && GiveCommand(world_, *record, verb)) return {};
    return kube::Error{kube::ErrorCode::kNotFound, "there is no plan"};
  }

  void DeleteEmptyReplicaSets() {
    Table<ReplicaSetRecord>& table = world_.server.replica_sets;
    const auto is_empty = [](const ReplicaSetRecord& each) { return each.object.size == 0; };
    while (std::ranges::any_of(table.rows, is_empty)) {
      table.Remove(*std::ranges::find_if(table.rows, is_empty), {"user", "deletes"});
    }
  }

  void DeleteAndOrphan() {
    for (DeploymentRecord& each : world_.server.deployments.rows)
      DeleteKeepingReplicaSets(world_, each);
    Wait(kPodTime);
    while (CollectGarbage(world_)) continue;
  }

  // The ReplicaSets stay, and name the old UID, until the garbage is collected.
  kube::Result<void> BackUpAndDelete() {
    DeploymentRecord* record = world_.server.deployments.Find("shop", "web");
    if (record == nullptr) return kube::Error{kube::ErrorCode::kNotFound, "there is no Deployment"};
    saved_deployment_ = DeploymentRecord{.object = record->object, .meaning = record->meaning};
    saved_deployment_->object.status = {};
    saved_replica_sets_ = world_.server.replica_sets.rows;
    world_.server.deployments.Remove(*record, {"user", "deletes"});
    return {};
  }

  kube::Result<void> RestoreDeployment() {
    if (!saved_deployment_) return kube::Error{kube::ErrorCode::kNotFound, "there is no backup"};
    world_.server.CreateDeployment(*saved_deployment_, {"user", "restores"});
    narrator_.SayStatus();
    return {};
  }

  // As a backup tool does, it drops the owner and the status, and leaves an existing object alone.
  kube::Result<void> RestoreReplicaSet(const std::string& revision) {
    for (ReplicaSetRecord saved : saved_replica_sets_) {
      if (std::to_string(saved.revision()) != revision) continue;
      if (world_.server.replica_sets.Find("shop", saved.object.id.name) != nullptr) {
        narrator_.Say("the backup's ReplicaSet is skipped, since its name is taken");
        return {};
      }
      saved.object.owner = {};
      saved.object.status = {};
      saved.object.generation = 1;
      saved.sync.reset();
      world_.server.replica_sets.Add(std::move(saved), {"user", "restores"});
      return {};
    }
    return kube::Error{kube::ErrorCode::kNotFound, "the backup has no such revision"};
  }

  kube::Result<void> Restart(const std::string& command) {
    for (const Mode mode : {Mode::kManage, Mode::kObserve, Mode::kShadow}) {
      if (command != "restart in " + std::string(ToString(mode)) + " mode") continue;
      StartDaemon(mode);
      return {};
    }
    return kube::Error{kube::ErrorCode::kInvalid, "unknown command"};
  }

  void StartDaemon(Mode mode) {
    daemon_.emplace(
        world_, cluster_, referee_, mode,
        controller::Listener{
            .on_step = [this](const auto&, const auto& step) { narrator_.SayStep(step); },
            .on_event = [this](const auto&, const auto& event) { narrator_.SayEvent(event); }});
  }

  // The controller, the ReplicaSet controller and the gateway work, and timers fire. No pod starts
  // or ends.
  void Wait(kube::Duration duration) {
    const kube::SteadyTime end = world_.clock.Steady() + duration;
    while (true) {
      daemon_->FollowWatches();
      if (const std::optional<controller::Report> report = daemon_->Work()) {
        Tell(*report);
      } else if (!SyncReplicaSets(world_) && !RunNetwork(world_)) {
        if (world_.clock.Steady() == end) return;
        const auto due = Earlier(daemon_->NextDue(), NextNetworkMove(world_));
        world_.clock.Advance(std::min(due.value_or(end), end) - world_.clock.Steady());
      }
    }
  }

  void Tell(const controller::Report& report) {
    if (report.error) narrator_.Say("failed: " + report.error->message);
    if (const std::string overdue = report.disagreement.value_or(""); !overdue.empty()) {
      narrator_.Say("the cluster disagrees with our plan to " + overdue);
    }
    narrator_.SayStatus();
  }

  World world_{/*seed=*/0, /*transcript=*/nullptr};
  Narrator narrator_{world_};
  Referee referee_{world_};
  ModelCluster cluster_{world_, referee_, /*let_others_move=*/[] {}};
  std::optional<Daemon> daemon_;
  std::optional<DeploymentRecord> saved_deployment_;
  std::list<ReplicaSetRecord> saved_replica_sets_;
};

}  // namespace

kube::Result<std::string> PlayScript(std::string_view script) { return Player().Play(script); }

}  // namespace deployment_controller::simulation
