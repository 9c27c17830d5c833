#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "kube/util/wait.h"
#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "test/benchmark/compare/arena.h"
#include "test/benchmark/compare/scenarios.h"
#include "test/support/cluster/daemon.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/gateway.h"
#include "test/support/cluster/tenant.h"

namespace deployment_controller::bench {
namespace {

using kube::test::At;
using kube::test::Json;
using kube::test::NumberAt;
using kube::test::TextAt;

constexpr int kRoutedReplicas = 4;
// With a surge of one pod, the first step of this plan leaves stable whole.
constexpr const char* kSmallFirstStep = "25% manual, 50% manual";
// For this one, stable must shrink, so the requests move twice.
constexpr const char* kLargeFirstStep = "50% manual";
// A status waits up to 2 s for further changes, so a shorter drain would save requests.
constexpr const char* kDrainFlag = "--route-drain-time=3s";
constexpr std::chrono::seconds kQuietAtRest(4);
constexpr std::chrono::minutes kLongestStage(10);

std::string RoutedName(int index) { return "web" + std::to_string(index); }

// Whether the route gives a weight to a backend that is not in `stable`. The user's own Service
// counts, since it selects the canary too.
bool MayReachCanary(const Json& route, const std::set<std::string>& stable) {
  return std::ranges::any_of(At(route, "/spec/rules/0/backendRefs"), [&](const Json& backend) {
    return NumberAt(backend, "/weight") > 0 && !stable.contains(TextAt(backend, "/name"));
  });
}

// Deployments in one namespace, each with a plan, a Service and an HTTPRoute behind a real Traefik.
// The daemon runs with the shipped roles and the default rate limit.
class RoutedShop {
 public:
  RoutedShop() {
    arena_.plane().StartNode();
    kube::test::AddDeployedRoles(arena_.plane(), account_, "routes");
    daemon_.emplace(arena_.plane(), account_, std::vector<std::string>{kDrainFlag});
    daemon_->AwaitReady();
  }

  void GrowTo(int count) {
    for (; count_ < count; ++count_) Deploy(RoutedName(count_));
    AwaitAll(kube::test::kDeployments, "the first rollouts", [](const Json& deployment) {
      return NumberAt(deployment, "/status/availableReplicas") == kRoutedReplicas;
    });
    AwaitQuiet();
  }

  void SetPlan(const char* plan) const {
    Json patch;
    patch["metadata"]["annotations"][std::string(rollout::kCanaryPlan)] = plan;
    InParallel(count_, [&](int index) { tenant_.Edit(RoutedName(index), patch.dump()); });
    AwaitQuiet();
  }

  // Gives every Deployment a new image, and returns once all wait at their first gates.
  void ReleaseToGates() {
    image_ = "app:" + std::to_string(++revision_);
    InParallel(count_, [&](int index) { tenant_.SetImage(RoutedName(index), image_); });
    AwaitAll(kube::test::kDeployments, "the gates", [](const Json& deployment) {
      return TextAt(kube::test::ConditionOf(deployment, rollout::kCanary), "/reason") ==
             "AwaitingPromotion";
    });
    AwaitQuiet();
  }

  // Returns what sends every canary the command to abort, all at once.
  std::function<void()> PrepareAborts() const {
    std::vector<std::pair<std::string, Json>> commands;
    for (const Json& each : api().List({kube::test::kReplicaSets, tenant_.ns()})) {
      const std::string name = TextAt(each, "/metadata/name");
      if (kube::test::ImageOf(each) == image_) commands.emplace_back(name, AbortPatch(name));
    }
    return [this, commands] {
      InParallel(count_, [&](int index) {
        const auto& [name, patch] = commands.at(index);
        api().MergePatch({kube::test::kReplicaSets, tenant_.ns(), name, "status"}, patch);
      });
    };
  }

  // The seconds from the aborts until no route sends a request to a canary.
  double TimeAborts() const {
    // The user's Service has the Deployment's name, so a version's has that of its ReplicaSet.
    std::set<std::string> stable;
    for (const Json& each : api().List({kube::test::kReplicaSets, tenant_.ns()})) {
      if (kube::test::ImageOf(each) != image_) stable.insert(TextAt(each, "/metadata/name"));
    }
    std::set<std::string> safe;
    return arena_.Time(PrepareAborts(), {kube::test::kHttpRoutes, tenant_.ns()},
                       [&](std::string_view text) {
                         const Json route = Json::parse(text, nullptr, /*allow_exceptions=*/false);
                         if (!MayReachCanary(route, stable))
                           safe.insert(TextAt(route, "/metadata/name"));
                         return std::ssize(safe) == count_;
                       });
  }

  // The daemon's record is the last thing to leave a route.
  void AwaitRest() const {
    AwaitAll(kube::test::kHttpRoutes, "the routes to be put back",
             [](const Json& route) { return At(route, "/metadata/annotations").empty(); });
    AwaitQuiet();
  }

  // By the audit log, which has no watches. Sending Events and renewing the Lease are left out.
  double Requests() const {
    const auto counts = [](const kube::test::AuditedWrite& write) {
      return write.resource != "events" && write.resource != "leases";
    };
    const auto is_not_of_lease = [](const std::string& path) {
      return !path.starts_with("/apis/coordination.k8s.io/");
    };
    return std::ranges::count_if(plane_.WritesBy(account_), counts) +
           std::ranges::count_if(plane_.ReadsBy(account_), is_not_of_lease);
  }

 private:
  const kube::test::Api& api() const { return plane_.api(); }

  void Deploy(const std::string& name) const {
    const Json service = {{"selector", {{"app", name}}}, {"ports", Json::array({{{"port", 80}}})}};
    api().Create({kube::test::kServices, tenant_.ns()},
                 {{"metadata", {{"name", name}}}, {"spec", service}});

    const Json backend = {
        {"group", ""}, {"kind", "Service"}, {"name", name}, {"port", 80}, {"weight", 1}};
    const Json match = {{"path", {{"type", "PathPrefix"}, {"value", '/' + name}}}};
    const Json rule = {{"matches", Json::array({match})}, {"backendRefs", Json::array({backend})}};
    const Json parent = {
        {"group", kube::test::kGatewayGroup}, {"kind", "Gateway"}, {"name", "front"}};
    api().Create(
        {kube::test::kHttpRoutes, tenant_.ns()},
        {{"apiVersion", std::string(kube::test::kGatewayGroup) + "/v1"},
         {"kind", kube::test::kHttpRoutes.kind},
         {"metadata", {{"name", name}}},
         {"spec", {{"parentRefs", Json::array({parent})}, {"rules", Json::array({rule})}}}});

    Json extra;
    extra["metadata"]["annotations"] = {{rollout::kCanaryPlan, kSmallFirstStep},
                                        {rollout::kRoute, "httproute/" + name}};
    extra["spec"]["strategy"]["rollingUpdate"] = {{"maxSurge", 1}, {"maxUnavailable", 0}};
    tenant_.Create(name, kRoutedReplicas, "app:1", extra.dump());
  }

  // What `kubectl deploy abort` writes. It expires late, so that a slow daemon is timed too.
  Json AbortPatch(const std::string& replica_set) const {
    const auto canary = apps::ReplicaSet::Decode(
        *api().client().Get({apps::ReplicaSet::kResource, tenant_.ns(), replica_set}));
    const rollout::CanaryCommand command{
        .id = "benchmark",
        .verb = rollout::CanaryCommand::Verb::kAbort,
        .place = rollout::CanaryRecordOf(*canary).value().place,
        .expires = std::chrono::floor<std::chrono::milliseconds>(kube::SystemClock().Wall()) +
                   kLongestStage};
    Json patch;
    patch["metadata"]["annotations"][std::string(rollout::kCanaryCommand)] =
        rollout::OwnAnnotationValue(replica_set, command.ToString());
    return patch;
  }

  void AwaitAll(const kube::api::Resource& resource, const std::string& what,
                const std::function<bool(const Json&)>& is_done) const {
    const auto all_are_done = [&] {
      kube::wait::Sleep(std::chrono::seconds(1), kube::wait::NeverStop());
      return std::ranges::all_of(api().List({resource, tenant_.ns()}), is_done);
    };
    kube::test::Await(what, all_are_done, kLongestStage);
  }

  void AwaitQuiet() const {
    double known = Requests();
    const auto is_quiet = [&] {
      kube::wait::Sleep(kQuietAtRest, kube::wait::NeverStop());
      const double requests = Requests();
      return std::exchange(known, requests) == requests;
    };
    kube::test::Await("the daemon's last request", is_quiet, kLongestStage);
  }

  Arena arena_;
  const kube::test::ControlPlane& plane_ = arena_.plane();
  const kube::test::Tenant tenant_{plane_, "routed"};
  kube::test::Gateway gateway_{plane_, tenant_.ns()};
  const kube::test::Account account_ = kube::test::CreateDaemonAccount(plane_, tenant_.ns());
  std::optional<kube::test::Daemon> daemon_;
  int count_ = 0;
  int revision_ = 1;
  std::string image_;  // That of the latest release.
};

}  // namespace

void MeasureRoutedPlans(int aborts, int rounds, Figures& figures) {
  RoutedShop shop;
  shop.GrowTo(1);
  const auto count_requests = [&](const char* plan, const std::string& share) {
    shop.SetPlan(plan);
    const double at_start = shop.Requests();
    shop.ReleaseToGates();
    const double at_gate = shop.Requests();
    shop.PrepareAborts()();
    shop.AwaitRest();
    Record(figures, Side::kOurs, "Requests to a routed gate at " + share, at_gate - at_start);
    Record(figures, Side::kOurs, "Requests for an abort from " + share, shop.Requests() - at_gate);
  };
  for (int round = 0; round < rounds; ++round) {
    count_requests(kSmallFirstStep, "25%");
    count_requests(kLargeFirstStep, "50%");
  }

  shop.SetPlan(kSmallFirstStep);
  shop.GrowTo(aborts);
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) shop.AwaitRest();
    shop.ReleaseToGates();
    Record(figures, Side::kOurs, std::to_string(aborts) + " aborts leave their routes",
           shop.TimeAborts(), "s");
  }
}

}  // namespace deployment_controller::bench
