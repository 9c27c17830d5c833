#pragma once

#include <cstdint>

#include "rollout/model/plan.h"
#include "test/simulation/model/jobs.h"
#include "test/simulation/model/ledger.h"
#include "test/simulation/model/pass_view.h"
#include "test/simulation/model/promise_rules.h"
#include "test/simulation/model/recovery_rules.h"
#include "test/simulation/model/shop_rules.h"
#include "test/simulation/model/traffic_rules.h"
#include "test/simulation/model/world.h"
#include "test/simulation/model/yielding_rules.h"

namespace deployment_controller::simulation {

// Judges each write of the controller at the moment that the server applies it.
//
// The Deployment's spec and the availability of pods count as the pass was shown them. The sizes of
// ReplicaSets count as they really are, because only the controller sets them. So do the pods that
// exist, because the controller can list them.
class Referee {
 public:
  explicit Referee(World& world)
      : world_(world),
        journal_(world.journal),
        view_(world),
        ledger_(world, view_),
        recovery_(world, view_, ledger_),
        promises_(world, view_, ledger_),
        traffic_(world, view_, ledger_),
        yielding_(world),
        shop_(world, view_),
        tests_(world) {}

  PassView& view() { return view_; }
  Ledger& ledger() { return ledger_; }
  PromiseRules& promises() { return promises_; }
  TrafficRules& traffic() { return traffic_; }
  YieldingRules& yielding() { return yielding_; }
  ShopRules& shop() { return shop_; }
  TestRules& tests() { return tests_; }

  // These are called just after the server has applied the write.
  void Created(ReplicaSetRecord& created);
  void Patched(const apps::ReplicaSet& before, ReplicaSetRecord& after);
  void RulesWritten(const traffic::Route& before, const HttpRouteRecord& route);
  void SelectorWritten(const traffic::Service& before, ServiceRecord& service);
  void Reported(const apps::Deployment& before, DeploymentRecord& after);

  // These are called just before the server applies the write.
  void Deleting(const ReplicaSetRecord& doomed);
  void RollingBack(DeploymentRecord& deployment, const rollout::RollBack& edit);

 private:
  const apps::Deployment& spec() const { return view_.deployment(); }
  void CheckViewMovesForward();
  void CheckIsNoTwin(const ReplicaSetRecord& created, const ReplicaSetRecord& other);
  void CheckGrowth(const ReplicaSetRecord& grown, int32_t from);
  void CheckFloor(const apps::ReplicaSet& shrunk, int32_t from);
  void CheckProgressing(DeploymentRecord& after);
  int64_t PodsToExpect(const ReplicaSetRecord& owner) const;

  World& world_;
  Journal& journal_;
  PassView view_;
  Ledger ledger_;
  RecoveryRules recovery_;
  PromiseRules promises_;
  TrafficRules traffic_;
  YieldingRules yielding_;
  ShopRules shop_;
  TestRules tests_;
};

}  // namespace deployment_controller::simulation
