#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/stored_replica_set.h"
#include "rollout/model/check_findings.h"
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// One of the Deployment's ReplicaSets, as a pass was last shown it.
struct ShownReplicaSet {
  kube::api::Uid uid;
  std::string name;
  Template submitted;
  Template stored;
  int64_t revision = 0;
  std::string
      record;  // It is only compared, to tell whether the pass has missed a write of its own.
  int32_t size = 0;
  int32_t available = 0;
  bool upgraded = false;  // The newer apiserver has rendered its template.
  // When the pass began, the caches showed it with replicas, none of them available, and with a pod
  // that had visibly failed. A reply that shows an available pod clears this.
  bool failing = false;
  // The number of replies in a row after which its rendering and the Deployment's did not match.
  int replies_at_odds = 0;
  // Among its pods that have not been deleted or ended: how many are in trouble, whether one
  // backs off in a crash loop, how many there are, and how many of them are in such a loop.
  int troubled = 0;
  bool backs_off = false;
  int pods = 0;
  int looping_pods = 0;
  int failing_pods = 0;  // They are in trouble, and not ready.

  int32_t Lasting() const { return std::min(available, size); }
};

// What one pass has been told, first by the caches and then by replies. The referee judges by this,
// because the controller cannot act on what it has not been told.
class PassView {
 public:
  explicit PassView(World& world) : world_(world) {}

  // A pass begins with the Deployment and its Namespace, which may be null. Its cached ReplicaSets
  // follow, and then the cached pods.
  void Begin(const apps::Deployment& deployment, std::shared_ptr<const apps::Namespace> ns);
  // A pass for a deleted Deployment is shown nothing but its routes.
  void BeginWithoutDeployment();
  bool HasBegun() const { return has_begun_; }
  void ShowCached(const apps::ReplicaSet& replica_set) { Remember(replica_set); }
  void ShowCached(const apps::Pod& pod);

  void ShowReply(const apps::Deployment& deployment);
  void ShowReply(const apps::StoredReplicaSet& replica_set);
  void ShowReply(const std::vector<apps::Pod>& pods);
  void ShowGone(const std::string& replica_set);
  void ShowFindings(std::shared_ptr<const rollout::CheckFindings> findings) {
    findings_ = std::move(findings);
  }
  void ShowNetwork(traffic::Network network);
  // Call it when a request ends. The pass makes its next decision at that moment.
  void NoteTime();
  // Call it at the moment that the server lists the pods, which may be well before its reply.
  void NotePodsListed() { pods_listed_at_ = world_.server.version(); }

  const apps::Deployment& deployment() const { return deployment_; }
  const Template& meaning() const { return MeaningOf(deployment_.digest); }
  const std::vector<ShownReplicaSet>& replica_sets() const { return replica_sets_; }
  const ShownReplicaSet* Named(std::string_view name) const;
  const ShownReplicaSet* WithUid(const kube::api::Uid& uid) const;
  int32_t LastingOf(std::string_view name) const;

  // It is empty unless the pass has looked at its routes.
  const traffic::Network& network() const { return network_; }
  const traffic::Route* RouteNamed(std::string_view name) const;
  int64_t EndpointsOf(std::string_view service) const;
  std::string_view PinnedHash() const;  // In the selector of the user's Service.
  // Whether a route or a Service speaks of a ReplicaSet that the pass does not have.
  bool LacksASide() const;

  // What the present checks have found about this step of the canary.
  rollout::CheckFindings::Verdict VerdictOn(const ReplicaSetRecord& canary, int64_t step) const;
  // The ReplicaSet that has the present template and the latest revision. It is null if there is
  // none, or if the controller cannot be expected to recognize it.
  ReplicaSetRecord* Present() const;
  const std::optional<Plan>& plan() const { return plan_; }

  apps::Timestamp began() const { return began_; }
  kube::SteadyTime began_steady() const { return began_steady_; }
  // When the pass began, or when its latest request ended.
  kube::SteadyTime shown_at() const { return shown_at_; }
  kube::WallTime shown_at_wall() const { return shown_at_wall_; }
  int64_t first_generation() const { return first_generation_; }
  // The server's version when the pass last listed the pods, if it has done so.
  std::optional<uint64_t> pods_listed_at() const { return pods_listed_at_; }

 private:
  struct LivePod {
    kube::api::Uid owner;
    std::shared_ptr<const apps::Trouble> trouble;
    bool ready = false;
  };

  ShownReplicaSet* Remember(const apps::ReplicaSet& replica_set);
  void NoteTrouble(const apps::Pod& pod);
  void CopyTroubleTo(ShownReplicaSet& shown) const;
  void CompareRenderings(ShownReplicaSet& shown);

  World& world_;
  apps::Timestamp began_;
  kube::SteadyTime began_steady_;
  kube::SteadyTime shown_at_;
  kube::WallTime shown_at_wall_;
  int64_t first_generation_ = 0;
  apps::Deployment deployment_;
  std::shared_ptr<const apps::Namespace> namespace_;
  std::optional<Plan> plan_;
  std::vector<ShownReplicaSet> replica_sets_;
  // The pods that have not been deleted or ended. The pass may adopt their owners later.
  std::vector<LivePod> live_pods_;
  std::optional<uint64_t> pods_listed_at_;
  std::shared_ptr<const rollout::CheckFindings> findings_;
  bool lacks_route_ = false;
  traffic::Network network_;
  bool has_begun_ = false;
};

}  // namespace deployment_controller::simulation
