#pragma once

#include <algorithm>
#include <cstdint>
#include <iosfwd>
#include <optional>

#include <map>
#include <set>
#include <string>
#include <tuple>
#include "kube/util/clock.h"
#include "rollout/records/news.h"
#include "test/simulation/model/api_server.h"
#include "test/simulation/model/journal.h"
#include "test/simulation/model/random.h"

namespace deployment_controller::simulation {

// Time passes only when it is told to, and the wall clock can also be set.
class ModelClock final : public kube::Clock {
 public:
  kube::SteadyTime Steady() const override { return clock_.Steady(); }
  kube::WallTime Wall() const override { return clock_.Wall() + jumped_; }

  bool has_jumped() const { return has_jumped_; }

  // How far the wall clock is behind the latest time that it has shown.
  kube::Duration Behind() const { return std::max(latest_, Wall()) - Wall(); }

  void Advance(kube::Duration step) { clock_.Advance(step); }
  void Jump(kube::Duration by) {
    latest_ = std::max(latest_, Wall());
    jumped_ += by;
    has_jumped_ = true;
  }

 private:
  kube::ManualClock clock_;
  kube::Duration jumped_{};
  kube::WallTime latest_;
  bool has_jumped_ = false;
};

// The earlier of two moments, either of which may be missing.
inline std::optional<kube::SteadyTime> Earlier(std::optional<kube::SteadyTime> a,
                                               std::optional<kube::SteadyTime> b) {
  return a && b ? std::min(a, b) : std::max(a, b);
}

// What the checks would find now, for any canary.
enum class Metrics { kHealthy, kMissing, kCanaryFails, kOutage };

// The state that all actors of one history share.
struct World {
  World(uint64_t seed, std::ostream* transcript)
      : random(seed), journal(clock, transcript), server(clock, journal, random) {}

  Random random;
  ModelClock clock;
  Journal journal;
  ApiServer server;
  // While this is true, crashed containers are restarted and evicted pods' replacements are
  // scheduled. Once it is false, they stay down, so that the cluster can come to rest.
  bool pods_flap = true;
  bool has_plans = false;   // The random actors set canary plans, and do what goes with them.
  bool has_routes = false;  // They also name routes, and meddle with them.
  bool has_checks = false;  // They also ask for checks, and change the metrics.
  bool is_shop = false;     // One namespace has several Deployments, with ConfigMaps and a group.
  bool may_read_config_maps = true;  // The daemon's role allows that.
  std::set<std::string> vandalized;  // The copies that a user has deleted or replaced.
  std::set<std::string>
      undone;  // The copies that a user has put into a spec since the last rest.
               // What a Job comes to if it runs now. One that stays unfinished hangs.
  apps::Job::State test_result = apps::Job::State::kSucceeded;
  // The steps that a Job or a person has passed: the ReplicaSet, revision, attempt and step. Step 0
  // stands for all.
  std::set<std::tuple<std::string, int64_t, int64_t, int64_t>> earned;
  bool sink_is_down = false;
  std::map<std::string, rollout::News> told;  // What the sink has taken, by id.
  Metrics metrics = Metrics::kHealthy;
  bool has_had_outage = false;
  std::set<std::string> measured;  // The Deployments whose checks the present process runs.
  std::set<std::string> lost_a_replica_set;  // The shops in which a user has deleted one.
  std::set<std::string> warned_of_stable;  // The UIDs of the Deployments that have got StableDown.
  kube::Duration drain_time = std::chrono::seconds(1);  // The daemon's --route-drain-time.
  int pods_created = 0;                                 // Pods are named by this count.
  // With a gateway's route, the random actors also name a header for testers.
  bool has_testers = false;
};

}  // namespace deployment_controller::simulation
