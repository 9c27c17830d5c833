#include "test/simulation/model/yielding_rules.h"

#include <algorithm>

#include "test/simulation/model/rival.h"

namespace deployment_controller::simulation {
namespace {

constexpr std::chrono::seconds kPatience(20);

}  // namespace

void YieldingRules::ProcessStarted() {
  stopped_until_.clear();
  with_evidence_.clear();
  lost_a_side_.clear();
}

void YieldingRules::HandlerSawUpdate(const apps::Deployment& before,
                                     const apps::Deployment& after) {
  const int64_t observed = after.status.observed_generation;
  if (after.observed_by != kRival || observed <= before.status.observed_generation ||
      observed > after.generation) {
    return;
  }
  world_.journal.Note("controller", "is shown the rival's write in ", after.id.ns);
  stopped_until_[after.id.ns] = world_.clock.Steady() + kPatience;
  with_evidence_.insert(after.id.ns);
}

// Each namespace has one Deployment, and evidence from an empty namespace may be dropped.
void YieldingRules::HandlerSawDeletion(const apps::Deployment& deleted) {
  stopped_until_.erase(deleted.id.ns);
}

void YieldingRules::WorkBecomesDue() {
  for (auto& [ns, until] : stopped_until_) until = world_.clock.Steady() + kPatience;
}

void YieldingRules::Writing(const std::string& ns) {
  std::erase_if(stopped_until_,
                [&](const auto& each) { return each.second <= world_.clock.Steady(); });
  world_.journal.Require(!stopped_until_.contains(ns), "we yield to a rival in its namespace", ns);
  world_.journal.Require(stopped_until_.size() < 2,
                         "a rival in two namespaces stops us everywhere");
}

void YieldingRules::PassBegins(const apps::Deployment* deployment) {
  const auto found =
      deployment != nullptr ? stopped_until_.find(deployment->id.ns) : stopped_until_.end();
  pass_must_yield_ = found != stopped_until_.end() && found->second > world_.clock.Steady();
}

void YieldingRules::WritingRoute(const std::string& ns, bool lacks_a_side) {
  if (lacks_a_side) lost_a_side_.insert(ns);
  world_.journal.Require(!pass_must_yield_ || lost_a_side_.contains(ns),
                         "a yield leaves the route alone until the rival resizes a side");
}

void YieldingRules::PassEnded(const std::string& ns, bool yielded, bool lacks_a_side) {
  if (lacks_a_side) lost_a_side_.insert(ns);
  if (!yielded) lost_a_side_.erase(ns);
}

void YieldingRules::PassSucceeded(const apps::Deployment& deployment) {
  if (with_evidence_.size() >= 2 || with_evidence_.contains(deployment.id.ns)) return;
  const DeploymentRecord* record = world_.server.deployments.Find(deployment.id.uid);
  world_.journal.Require(
      record == nullptr || record->object.status.observed_generation >= deployment.generation,
      "only evidence from its own namespace, or from two others, stops a Deployment");
}

}  // namespace deployment_controller::simulation
