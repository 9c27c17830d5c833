#include "preflight/leave_check.h"

#include <functional>

#include "explain/management.h"
#include "kube/client/client.h"
#include "kube/util/text.h"
#include "rollout/planner/held.h"
#include "rollout/planner/view.h"
#include "snapshot/survey.h"
#include "traffic/objects.h"

namespace deployment_controller::preflight {
namespace {

Finding CannotTell(const kube::Error& error) {
  return Failure("cannot tell whether it is safe to leave: " + error.message,
                 "mend that, and run preflight --leave again");
}

// Under the built-in controller, a Deployment that has a plan only looks as if it were held.
bool IsHeldByUs(const rollout::Snapshot& snapshot) {
  const rollout::Rollout rollout = rollout::ViewOf(snapshot);
  return !rollout.deployment.deleting && IsHeld(rollout) &&
         explain::ManagementOf(rollout).by != explain::Management::By::kAnother;
}

class LeaveCheck {
 public:
  LeaveCheck(const kube::client::Client& client, std::string ns, std::stop_token stop)
      : client_(client), ns_(std::move(ns)), stop_(std::move(stop)) {}

  Findings Run() && {
    if (const kube::Result<void> done = FindDeployments(); !done) return {CannotTell(done.error())};
    if (restarts_ > 0) {
      findings_.push_back(Warning(
          "the built-in controller will roll the pods of each Deployment that runs on copies of "
          "ConfigMaps (" +
              std::to_string(restarts_) + ", such as " + first_restart_ + ')',
          "to choose the time, remove " + std::string(rollout::kConfig) + " from them first"));
    }
    FindRoutes(rollout::RouteKind::kHttp);
    FindRoutes(rollout::RouteKind::kGrpc);
    FindServices();
    return std::move(findings_);
  }

 private:
  kube::Result<void> FindDeployments() {
    return snapshot::Survey(
        client_, {.ns = ns_, .with_pods = false, .with_config_maps = true, .stop = stop_},
        [&](const rollout::Snapshot& snapshot, const snapshot::PodDetails&) {
          NoteCopies(snapshot);
          if (!IsHeldByUs(snapshot)) return;
          findings_.push_back(
              Failure("Deployment " + snapshot.deployment->id.Key() +
                          " is held, aborted or restored, and the built-in controller would finish "
                          "its rollout",
                      "promote it or roll it back"));
        });
  }

  void NoteCopies(const rollout::Snapshot& snapshot) {
    const rollout::Config& config = snapshot.config;
    if (config.mark.empty() || snapshot.deployment->deleting) return;
    const std::string key = snapshot.deployment->id.Key();
    if (restarts_++ == 0) first_restart_ = key;
    const bool awaits_one =
        config.wait && config.wait->until == rollout::wait_for::ConfigMaps::Until::kCreated;
    const std::string missing = awaits_one ? config.wait->name : config.deleted;
    if (missing.empty()) return;
    findings_.push_back(Failure(
        "Deployment " + key + " names the ConfigMap " + kube::Printable(missing, 253) +
            ", which does not exist, and the built-in controller would roll its pods without it",
        "create that ConfigMap, or take it out of the template"));
  }

  void FindRoutes(rollout::RouteKind kind) {
    const kube::api::Resource resource = traffic::ResourceOf(kind);
    Scan(resource, traffic::kInUseLabel, [&](std::string_view json) -> kube::Result<void> {
      const kube::Result<traffic::Route> route = traffic::Route::Decode(json);
      if (!route) return route.error();
      if (route->records.empty()) return {};
      findings_.push_back(
          Failure(std::string(resource.kind) + ' ' + route->id.Key() + " has a change of ours",
                  "end the plan of Deployment " + route->records.begin()->first +
                      ", and wait until the daemon has put the route back"));
      return {};
    });
  }

  void FindServices() {
    Scan(traffic::kServices, "", [&](std::string_view json) -> kube::Result<void> {
      const kube::Result<traffic::Service> service = traffic::Service::Decode(json);
      if (!service) return service.error();
      if (!service->records.empty()) {
        findings_.push_back(Failure("Service " + service->id.Key() + " has a change of ours",
                                    "end the plan of Deployment " +
                                        service->records.begin()->first +
                                        ", and wait until the daemon has put the selector back"));
      }
      if (service->owner.empty() || !service->selector.Find(apps::kHashLabel)) return {};
      findings_.push_back(Failure("Service " + service->id.Key() + " was made for a plan",
                                  "end the plan, or delete the Service if no route names it"));
      return {};
    });
  }

  // A cluster may lack the Gateway API, and the daemon's own account may lack the role for routes.
  // Neither fails the check: a plan that uses a route shows in its Deployment too.
  void Scan(const kube::api::Resource& resource, std::string_view label,
            const std::function<kube::Result<void>(std::string_view)>& visit) {
    const auto listed =
        client_.List({resource, ns_}, {.label_selector = std::string(label), .stop = stop_}, visit);
    if (listed || listed.error().code == kube::ErrorCode::kNotFound) return;
    const std::string plural(resource.plural);
    findings_.push_back(listed.error().code == kube::ErrorCode::kForbidden
                            ? Warning("may not list " + plural + ", so they are not checked",
                                      "run preflight --leave as an administrator")
                            : CannotTell(listed.error().Wrap("list " + plural)));
  }

  const kube::client::Client& client_;
  const std::string ns_;
  const std::stop_token stop_;
  Findings findings_;
  int64_t restarts_ = 0;
  std::string first_restart_;
};

}  // namespace

bool CheckLeave(const kube::Result<kube::client::Config>& config, const std::string& ns,
                const std::string& user_agent, const Runner& runner) {
  const kube::Result<kube::client::Client> client =
      config ? kube::client::Client::Connect(*config, {.user_agent = user_agent, .qps = 0})
             : config.error();
  return runner.Run({{"Leave", [&] {
                        return client ? LeaveCheck(*client, ns, runner.stop).Run()
                                      : Findings{CannotTell(client.error())};
                      }}});
}

}  // namespace deployment_controller::preflight
