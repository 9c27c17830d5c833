#include "test/simulation/histories/shop.h"

#include <algorithm>
#include <ostream>
#include "apps/copy_name.h"
#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "test/simulation/histories/shop_keeper.h"
#include "test/simulation/model/config_maps.h"
#include "test/simulation/model/kubelets.h"
#include "test/simulation/model/release_manager.h"
#include "test/simulation/model/workloads.h"

namespace deployment_controller::simulation {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr std::string_view kNothingElseRolls = "only a change starts a revision";
constexpr std::string_view kEditArrives =
    "an edit of a ConfigMap becomes a revision, or Stalled says why not";
constexpr std::string_view kNoCopyIsLeft = "a copy goes with the last thing that names it";
constexpr std::string_view kShopCompletes = "a healthy shop with its gates opened completes";

constexpr std::string_view kAllIsTold =
    "every abort and completion is told, and nothing twice under two ids";

// The other rules of the referee go by the template in the spec, which is not the one rolled out.
constexpr std::string_view kShopRules[] = {kOwnContent,
                                           kCopyStays,
                                           kTakesCopies,
                                           kOnePerContent,
                                           kNotAhead,
                                           kNotBesideAbort,
                                           kStaysAborted,
                                           kNothingElseRolls,
                                           kEditArrives,
                                           kNoCopyIsLeft,
                                           kShopCompletes,
                                           kOwnTest,
                                           kOneJob,
                                           kNoJobIsLeft,
                                           kAllIsTold,
                                           "the surge ceiling",
                                           "the availability floor",
                                           "Recreate never overlaps versions",
                                           "only empty ReplicaSets are deleted",
                                           "no command acts twice",
                                           "no wake-up is lost",
                                           "the controller falls silent",
                                           "a settled cluster is left alone"};

class Shop {
 public:
  Shop(uint64_t seed, std::ostream* transcript) : stage_(seed, transcript) {
    world_.journal.JudgeOnly(kShopRules);
  }

  std::string_view Play() {
    world_.journal.Note("simulator", "a shop opens");
    const bool has_plans = random_.Percent(75);
    const int steps = 1 + random_.Below(2);
    const std::function<std::string()> plan = [&] {
      std::string text = "1 " + AnyHold();
      return steps == 1 ? text : text + ", 50% " + AnyHold();
    };
    keeper_.Open(2 + random_.Below(2), has_plans ? plan : nullptr,
                 /*is_group=*/has_plans && random_.Percent(80), /*has_config=*/random_.Percent(85));
    if (random_.Percent(15)) world_.server.InstallWebhook();
    stage_.StartDaemon();
    Rest();
    for (int left = 1 + random_.Below(3); left > 0 && !stage_.Broken(); --left) {
      random_.Percent(50) ? PlayCalmly() : PlayWithFaults();
      Rest();
      CheckRest();
      if (random_.Percent(40)) CheckNothingElseRolls();
    }
    Finish();
    return world_.journal.broken_rule();
  }

  // The passes and the writes that one release of a group takes, for each member.
  std::pair<double, double> CostOfRelease(int members) {
    keeper_.Open(
        members, [] { return "1 manual, 50% 3s"; }, /*is_group=*/true, /*has_config=*/true);
    stage_.StartDaemon();
    Rest();
    const auto writes = [&] { return stage_.cluster.status_writes + stage_.cluster.other_writes; };
    const std::pair before(stage_.daemon->passes(), writes());
    keeper_.Put("settings", "red");
    Rest(/*longest_wait=*/seconds(5));
    // One after the other, and in the order in which those that wait name them.
    for (const DeploymentRecord& each : world_.server.deployments.rows) {
      GiveCommand(world_, each, "promote");
      stage_.RunFor(milliseconds(200));
    }
    Rest();
    CheckComplete();
    return {1.0 * (stage_.daemon->passes() - before.first) / members,
            1.0 * (writes() - before.second) / members};
  }

  bool Broken() const { return stage_.Broken(); }

 private:
  std::string AnyHold() { return random_.OneOf({"manual", "1s", "8s", "job/smoke"}); }

  void PlayCalmly() {
    for (int left = 2 + random_.Below(10); left > 0 && !stage_.Broken(); --left) {
      random_.Percent(5) ? EditBehindTheWatch() : keeper_.Act();
      for (int rounds = random_.Below(4); rounds > 0; --rounds) {
        stage_.RunFor(milliseconds(random_.OneOf({300, 2100, 2100, 5100})));
        RunKubelets(world_, 100);
      }
      if (random_.Percent(10)) stage_.Restart();
    }
  }

  // The daemon sees the first of two edits, and finds the second when it reads what it is to copy.
  void EditBehindTheWatch() {
    keeper_.Put("settings", "red");
    stage_.RunFor(milliseconds(300));
    stage_.daemon->StallConfigMaps();
    keeper_.Put("settings", "green");
    stage_.RunFor(milliseconds(5100));
    stage_.daemon->ResumeWatches(/*relist=*/false);
  }

  void PlayWithFaults() {
    if (random_.Percent(70)) {
      random_.Percent(50) ? keeper_.Put("settings", "red")
                          : keeper_.ReleaseImage(2 + random_.Below(2));
      if (random_.Percent(70)) Rest(/*longest_wait=*/seconds(random_.OneOf({2, 5})));
    }
    const auto sometimes = [&](int chance) { return random_.Percent(35) ? chance : 0; };
    stage_.cluster.faults = {.refusal = sometimes(15),
                             .lost_reply = sometimes(15),
                             .resend = sometimes(15),
                             .crash = sometimes(8),
                             .delay = random_.OneOf({0, 20, 40})};
    acts_left_ = 1 + random_.Below(8);
    stage_.let_others_move = [this] { MoveOthers(); };
    for (int left = 20 + random_.Below(100); left > 0 && !stage_.Broken(); --left) {
      const int roll = random_.Below(100);
      if (roll < 30) stage_.daemon->FollowWatches();
      roll < 50 ? stage_.Work() : MoveOthers();
    }
    stage_.let_others_move = [] {};
    stage_.cluster.faults = {};
    stage_.daemon->ResumeWatches(/*relist=*/random_.Percent(30));
  }

  void MoveOthers() {
    const int roll = random_.Below(100);
    if (roll < 15 && acts_left_-- > 0) {
      keeper_.Act();
    } else if (roll < 35) {
      stage_.daemon->StumbleOneWatch();
    } else if (roll < 55) {
      SyncReplicaSets(world_);
    } else if (roll < 72) {
      RunKubelets(world_, 80);
    } else if (roll < 75) {
      HarmPod(world_);
    } else if (roll < 82) {
      CollectGarbage(world_);
    } else {
      world_.clock.Advance(milliseconds(random_.OneOf({200, 1100, 2100, 5100})));
    }
  }

  // It leaves out the long deadlines, which would hide a lost wake-up. A daemon that may not read
  // ConfigMaps looks again every 10 s, and so never runs out of timers.
  void Rest(kube::Duration longest_wait = seconds(40)) {
    world_.pods_flap = false;
    if (!world_.may_read_config_maps) {
      for (int rounds = 0; rounds < 8; ++rounds) {
        RunKubelets(world_, 100);
        stage_.RunFor(seconds(5));
      }
    } else {
      stage_.RunUntilSilent(/*probing=*/false, longest_wait);
    }
    world_.pods_flap = true;
  }

  void CheckRest() {
    stage_.referee.shop().CheckAbortsHaveSpread();
    stage_.referee.tests().CheckRest();
    if (!world_.may_read_config_maps) return;
    stage_.daemon->ProbeForLostWakeUps();
    world_.undone.clear();
    for (const DeploymentRecord& each : world_.server.deployments.rows) CheckEditHasArrived(each);
    for (const ConfigMapRecord& each : world_.server.config_maps.rows) {
      const std::string& name = each.object.id.name;
      world_.journal.Require(!apps::CopyName::Parse(name) || world_.vandalized.contains(name) ||
                                 IsNamed(world_, each) || IsKeptForPause(each),
                             kNoCopyIsLeft, each);
    }
  }

  // A pause may have come between a copy and its ReplicaSet.
  bool IsKeptForPause(const ConfigMapRecord& copy) {
    return std::ranges::any_of(copy.object.deployments, [&](const kube::api::Uid& owner) {
      return world_.server.deployments.Find(owner)->object.paused;
    });
  }

  void CheckEditHasArrived(const DeploymentRecord& deployment) {
    const apps::Deployment& object = deployment.object;
    const ReplicaSetRecord* latest = LatestRevision(world_, object);
    const apps::Condition* stalled = FindCondition(object.status.conditions, rollout::kStalled);
    if (latest == nullptr || object.paused || object.annotations.Get(rollout::kConfig) != "all")
      return;
    bool is_current = latest->stored.image == deployment.meaning.image &&
                      latest->stored.debug == deployment.meaning.debug;
    bool lacks_one = false;
    for (size_t index = 0; index < deployment.meaning.config_maps.size(); ++index) {
      const std::string& name = deployment.meaning.config_maps[index];
      const std::string& had = latest->stored.config_maps[index];
      const std::string colour = ColourOf(world_, object.id.ns, name);
      lacks_one = lacks_one || (colour.empty() && index == 0);
      const bool has_content = colour.empty() || !apps::CopyName::Parse(had) ||
                               world_.vandalized.contains(had) || colour == latest->colours[index];
      is_current = is_current && apps::StemOf(had) == apps::StemOf(name) && has_content;
    }
    const bool says_why = lacks_one && stalled != nullptr && stalled->reason == "ConfigMissing" &&
                          (object.replicas == 0 || !ShowsComplete(object));
    // A template that has met its deadline without a ReplicaSet gets none while another is
    // restored.
    const bool has_failed = object.annotations.Find(rollout::kOnFailure) &&
                            ProgressingReasonOf(object) == rollout::kTimedOut &&
                            ProgressingSubjectOf(object).empty();
    world_.journal.Require(is_current || says_why || has_failed, kEditArrives, deployment);
  }

  void CheckNothingElseRolls() {
    // A timer that is left may end a release, and so let `config` be turned on or off.
    if (!world_.may_read_config_maps) return;
    Rest(/*longest_wait=*/kube::Duration::max());
    const auto revisions = [&] {
      std::vector<int64_t> numbers;
      for (const DeploymentRecord& each : world_.server.deployments.rows) {
        const ReplicaSetRecord* latest = LatestRevision(world_, each.object);
        numbers.push_back(latest != nullptr ? latest->revision() : 0);
      }
      return numbers;
    };
    const std::vector<int64_t> before = revisions();
    std::vector<kube::api::Uid> complete;
    for (const DeploymentRecord& each : world_.server.deployments.rows) {
      if (ShowsComplete(each.object)) complete.push_back(each.object.id.uid);
    }
    world_.journal.Note("simulator", "nothing that follows is a change");
    const std::string colour = ColourOf(world_, "shop", "settings");
    if (ConfigMapRecord* shared = world_.server.config_maps.Find("shop", "settings");
        shared != nullptr && random_.Percent(60))
      world_.server.config_maps.Remove(*shared, {"user", "deletes"});
    if (random_.Percent(30)) world_.server.Upgrade();
    world_.may_read_config_maps = random_.Percent(70);
    if (random_.Percent(70)) stage_.Restart();
    if (random_.Percent(50))
      keeper_.Commit(world_.server.deployments.rows.front(), "edits nothing that matters");
    stage_.RunFor(seconds(5));
    for (const kube::api::Uid& uid : complete) {
      const DeploymentRecord& each = *world_.server.deployments.Find(uid);
      world_.journal.Require(ShowsComplete(each.object), kNothingElseRolls, each);
    }
    world_.may_read_config_maps = true;
    if (!colour.empty()) keeper_.Put("settings", colour);
    stage_.RunFor(seconds(5));
    world_.journal.Require(revisions() == before, kNothingElseRolls);
  }

  void Finish() {
    world_.journal.Note("simulator", "everything is mended");
    keeper_.MendEverything();
    Rest();
    for (int left = 8; left > 0 && !stage_.Broken() && !AllAreComplete(); --left) {
      keeper_.Command("retry");
      stage_.RunFor(milliseconds(300));
      // Where stable cannot start pods, a step may lack the room for its own.
      keeper_.Command(left > 4 ? "promote" : "promote-full");
      Rest();
    }
    CheckRest();
    CheckComplete();
    CheckAllIsTold();
    stage_.CheckSilenceAfter(std::chrono::hours(1));
  }

  void CheckAllIsTold() {
    if (stage_.Broken()) return;
    using Kind = rollout::News::Kind;
    std::map<std::tuple<std::string, int64_t, Kind>, int> counts;
    for (const auto& [id, news] : world_.told)
      ++counts[{news.deployment, news.revision, news.kind}];
    for (const DeploymentRecord& each : world_.server.deployments.rows) {
      const std::string& name = each.object.id.name;
      if (!each.object.annotations.Find(rollout::kNotify) || !world_.lost_a_replica_set.empty())
        continue;
      world_.journal.Require(counts.contains({name, LatestRevision(world_, each.object)->revision(),
                                              Kind::kCompleted}),
                             kAllIsTold, each);
      // A pause may prune every ReplicaSet, and the revisions then count from 1 again.
      const auto completes_twice = [&](const auto& turn) {
        return std::get<std::string>(turn.first) == name &&
               std::get<Kind>(turn.first) == Kind::kCompleted && turn.second > 1;
      };
      world_.journal.Require(
          each.object.history_limit == 0 || std::ranges::none_of(counts, completes_twice),
          kAllIsTold, name, " completes twice");
      for (const int64_t revision : stage_.referee.shop().AbortedRevisionsOf(name))
        world_.journal.Require(counts.contains({name, revision, Kind::kFailed}), kAllIsTold, name,
                               " has failed at revision ", revision);
    }
  }

  bool AllAreComplete() const {
    return std::ranges::all_of(world_.server.deployments.rows, [](const DeploymentRecord& each) {
      return ShowsComplete(each.object) && CanaryReasonOf(each.object).empty();
    });
  }

  void CheckComplete() { world_.journal.Require(AllAreComplete(), kShopCompletes); }

  Stage stage_;
  World& world_ = stage_.world;
  Random& random_ = world_.random;
  ShopKeeper keeper_{stage_};
  int acts_left_ = 0;
};

}  // namespace

std::string_view PlayShop(uint64_t seed, std::ostream* transcript) {
  return Shop(seed, transcript).Play();
}

bool GroupCostIsLinear(std::ostream& report) {
  Shop small(0, nullptr);
  Shop large(0, nullptr);
  const auto [few_passes, few_writes] = small.CostOfRelease(1);
  const auto [many_passes, many_writes] = large.CostOfRelease(50);
  report << "A release takes " << few_passes << " passes and " << few_writes
         << " writes in a group of 1, and " << many_passes << " and " << many_writes
         << " for each member of a group of 50\n";
  return !small.Broken() && !large.Broken() && many_passes < 2 * few_passes &&
         many_writes < 1.5 * few_writes;
}

}  // namespace deployment_controller::simulation
