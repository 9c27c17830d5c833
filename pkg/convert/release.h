#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "convert/bounds.h"
#include "convert/check_catalog.h"
#include "convert/field.h"
#include "convert/inventory.h"
#include "convert/promql.h"
#include "rollout/records/canary_plan.h"
#include "rollout/records/route_setting.h"

namespace deployment_controller::convert {

// The size of a step, as a step whose hold does not count.
using StepSize = rollout::CanaryStep;
inline const StepSize kOnePod{.amount = 1};
inline const StepSize kPreview{.unit = StepSize::Unit::kPreview};
StepSize ShareOf(int64_t weight, int64_t total = 100);

inline const char* KindOf(rollout::RouteKind kind) {
  return kind == rollout::RouteKind::kHttp ? "HTTPRoute" : "GRPCRoute";
}

// How one Deployment is to be released, while that is gathered from a Rollout or a Canary.
class Release {
 public:
  Release(const Object& source, Inventory& inventory, CheckCatalog& catalog)
      : source_(source), inventory_(inventory), catalog_(catalog) {}

  void Note(const Field& about, const std::string& text) const;
  // Says that `what` is replaced by a gate. The caller places that.
  void NoteGate(const Field& about, const std::string& what, const std::string& reason) const;

  void Hold(StepSize size, kube::Duration time);
  // A gate that stands in for something else. A gate right beside it serves for both.
  void Gate(const StepSize& size);
  // A gate that the source has itself. Two of them in a row need two approvals.
  void Pause(const StepSize& size);
  void Test(StepSize size, std::string cron_job);
  size_t step_count() const { return steps_.size(); }
  // Stands in for a safeguard that watched all steps from `first` on. A person looks at the end of
  // the first of those sizes, when the harm is still small, and again before the last step ends.
  void GuardFrom(size_t first);

  // `metric.query` has marks. An error completes a sentence that ends with "because".
  kube::Result<void> AddCheck(const Field& about, CheckCatalog::Metric metric,
                              const QuerySetting& setting);
  bool has_checks() const { return !limits_.empty(); }

  void AddGatewayRoute(rollout::RouteKind kind, const std::string& name);
  bool has_gateway() const { return !gateway_routes_.empty(); }
  // The Service that users call. It becomes the route if the plan needs one, and has no gateway.
  void SetService(std::string name) { service_ = std::move(name); }
  void RequireRoute() { needs_route_ = true; }
  // Returns false if the header cannot be the one for testers.
  bool SetTesters(const std::string& header, const std::string& value);

  // Gives the Deployment its annotations, and the strategy that they need. Throws InputError if the
  // daemon would not take them.
  void WriteTo(Node& deployment);
  // Makes the Deployment go back at its progress deadline, as it does anyway if it has a plan.
  void RestoreAtDeadline(Node& deployment) const;

 private:
  void Append(const rollout::CanaryStep& step);
  void FitStepsToLimit();
  void MoveHoldsFromGates();
  void FitDeadline(Node& spec) const;
  void NoteRoles(bool has_route) const;
  void NoteNamedRules() const;
  void FitStrategy(Node& spec, bool has_preview, bool has_route) const;

  const Object& source_;
  Inventory& inventory_;
  CheckCatalog& catalog_;
  rollout::CanaryPlan steps_;
  size_t steps_at_last_pause_ = 0;  // Pause sets it to the number of steps, with its own.
  std::vector<std::string> limits_;
  rollout::RouteNames gateway_routes_;
  std::string service_;
  bool needs_route_ = false;
  std::string testers_;
};

// The Deployment that `name` refers to, which no other source may have. Throws InputError.
Object& TakeDeployment(const Field& name, const Object& source, Inventory& inventory);

}  // namespace deployment_controller::convert
