#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rollout/plan.h"
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// Judges each write of the controller at the moment that the server applies it.
//
// Nobody can act on what they have not been told, so the Deployment's spec and the availability of
// pods count as the pass was shown them. Sizes count as they are, since only the controller sets
// them, and so do the pods that exist, since it can list them.
class Referee {
 public:
  explicit Referee(World& world) : world_(world), journal_(world.journal) {}

  // What a pass learns, from the caches and then from replies.
  void BeginPass();
  void Show(const apps::Deployment& deployment);
  void Show(const apps::ReplicaSet& replica_set);
  void ShowPods() { pods_listed_at_ = world_.server.version(); }

  // These follow the write.
  void Created(const ReplicaSetRecord& created);
  void Patched(const apps::ReplicaSet& before, const ReplicaSetRecord& after);
  void Reported(const apps::Deployment& before, DeploymentRecord& after);

  // These precede it.
  void Deleting(const ReplicaSetRecord& doomed);
  void RollingBack(DeploymentRecord& deployment, const rollout::RollBack& edit);

 private:
  struct ShownReplicaSet {
    kube::api::Uid uid;
    int32_t size = 0;
    int32_t available = 0;
    std::optional<int64_t> sized_for;
    bool may_scale = false;  // Its next resize may be its share of a change of replicas.
  };

  void NoticeScalingEvent();
  void CheckViewMovesForward();
  void CheckGrowth(const ReplicaSetRecord& grown, int32_t from);
  void CheckFloor(const apps::ReplicaSet& shrunk, int32_t from);
  void CheckProgressing(DeploymentRecord& after);
  void CheckLastGood(const apps::Deployment& before, DeploymentRecord& after);
  int64_t PodsToExpect(const ReplicaSetRecord& owner) const;
  bool SameVersion(const apps::Deployment& deployment, const Template& a, const Template& b) const;

  World& world_;
  Journal& journal_;
  apps::Timestamp pass_began_;
  apps::Deployment spec_;
  std::vector<ShownReplicaSet> shown_;
  std::optional<uint64_t> pods_listed_at_;
};

}  // namespace deployment_controller::simulation
