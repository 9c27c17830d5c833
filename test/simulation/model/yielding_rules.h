#pragma once

#include <map>
#include <set>
#include <string>

#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

// The referee's rules for a daemon that has a rival controller. They go by the evidence that has
// reached the handlers of the present process.
class YieldingRules {
 public:
  explicit YieldingRules(World& world) : world_(world) {}

  void ProcessStarted();
  void HandlerSawUpdate(const apps::Deployment& before, const apps::Deployment& after);
  void HandlerSawDeletion(const apps::Deployment& deleted);

  // Says that no work has been due until now, so the daemon's wait can only begin now.
  void WorkBecomesDue();

  // The controller is sending a write, and the write gate has let it through.
  void Writing(const std::string& ns);
  // A pass begins. `deployment` is null if that has gone.
  void PassBegins(const apps::Deployment* deployment);
  // The pass is about to write a route or a Service. The rival resizes nothing, but a version that
  // the route names may be missing, and the route must then be put back.
  void WritingRoute(const std::string& ns, bool lacks_a_side);
  // A pass has ended. `lacks_a_side` is false if it has not looked at its routes.
  void PassEnded(const std::string& ns, bool yielded, bool lacks_a_side);

  // A pass that began with this Deployment has ended without a failure or a wait.
  void PassSucceeded(const apps::Deployment& deployment);

 private:
  World& world_;
  bool pass_must_yield_ = false;
  // For each namespace with evidence, the earliest moment at which we may write there again.
  std::map<std::string, kube::SteadyTime> stopped_until_;
  // Every namespace from which this process has ever had evidence.
  std::set<std::string> with_evidence_;
  // The namespaces in which a pass of the present yield was shown a route that lacks a side.
  std::set<std::string> lost_a_side_;
};

}  // namespace deployment_controller::simulation
