#include "snapshot/survey.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>

#include "apps/stored_replica_set.h"

#include "rollout/planner/view.h"
#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "snapshot/holdings.h"
#include "snapshot/list_objects.h"
#include "snapshot/pod_events.h"
#include "snapshot/surveyed_config.h"
#include "traffic/live_network.h"
#include "traffic/position.h"
#include "traffic/subject_of.h"

namespace deployment_controller::snapshot {
namespace {

template <typename T>
kube::Result<std::vector<T>> List(const kube::client::Client& client,
                                  const kube::client::Target& target,
                                  const kube::client::ListOptions& options = {}) {
  kube::Result<std::vector<T>> objects = ListObjects<T>(client, target, options);
  if (objects) return objects;
  return objects.error().Wrap(ListAction(target));
}

template <typename T>
kube::Result<std::vector<T>> GetAsList(const kube::client::Client& client,
                                       const kube::client::Target& target,
                                       const std::stop_token& stop) {
  kube::Result<T> object = GetObject<T>(client, target, {.stop = stop});
  if (!object) return object.error();
  return std::vector{*std::move(object)};
}

kube::Result<std::vector<apps::Deployment>> ReadDeployments(const kube::client::Client& client,
                                                            const SurveyScope& scope) {
  const kube::client::Target target{apps::Deployment::kResource, scope.ns, scope.name};
  if (scope.name.empty()) {
    return List<apps::Deployment>(client, target,
                                  {.label_selector = scope.label_selector, .stop = scope.stop});
  }
  auto found = GetAsList<apps::Deployment>(client, target, scope.stop);
  return found ? found : found.error().Wrap("get deployment " + scope.name + " in " + scope.ns);
}

// Adds the members of their groups that the scope has left out. Returns whether there are any.
kube::Result<bool> AddOtherMembers(const kube::client::Client& client, const SurveyScope& scope,
                                   std::vector<apps::Deployment>& deployments) {
  if (scope.name.empty() && scope.label_selector.empty()) return false;
  std::set<std::pair<std::string, std::string>> groups;
  std::set<std::string> known;
  for (const apps::Deployment& each : deployments) {
    known.insert(each.id.Key());
    if (std::string group = rollout::GroupOf(each); !group.empty())
      groups.emplace(each.id.ns, std::move(group));
  }
  if (groups.empty()) return false;
  auto all =
      List<apps::Deployment>(client, {apps::Deployment::kResource, scope.ns}, {.stop = scope.stop});
  if (!all) return all.error();
  for (apps::Deployment& each : *all) {
    if (!known.contains(each.id.Key()) && groups.contains({each.id.ns, rollout::GroupOf(each)}))
      deployments.push_back(std::move(each));
  }
  return deployments.size() > known.size();
}

// Reads Events when they are first asked for: those of one pod, or for a list those of the pod's
// whole namespace at once.
class EventSource {
 public:
  EventSource(const kube::client::Client& client, const SurveyScope& scope)
      : client_(client),
        whole_namespace_(scope.name.empty() && scope.group.empty()),
        stop_(scope.stop) {}

  std::shared_ptr<const apps::PodEvents> operator()(const apps::Pod& pod) {
    if (!whole_namespace_) {
      auto events = ListEventsOf(client_, pod.id, stop_);
      return events ? std::make_shared<const apps::PodEvents>(*std::move(events)) : nullptr;
    }
    // The Deployments come namespace by namespace, so one list at a time is enough.
    if (std::exchange(listed_ns_, pod.id.ns) != pod.id.ns) {
      listed_ = ListPodEventsIn(client_, pod.id.ns, stop_);
    }
    return listed_ ? std::make_shared<const apps::PodEvents>((*listed_)[pod.id.uid]) : nullptr;
  }

 private:
  const kube::client::Client& client_;
  const bool whole_namespace_;
  const std::stop_token stop_;
  std::string listed_ns_;
  kube::Result<std::unordered_map<kube::api::Uid, apps::PodEvents>> listed_ = kube::Error();
};

// Adds the routes that the Deployment's plan is using. A user who may not read them gets an
// explanation without them.
void AddRouter(const kube::client::Client& client, const std::stop_token& stop,
               rollout::Snapshot& snapshot) {
  if (FindCondition(snapshot.deployment->status.conditions, rollout::kCanary) == nullptr) return;
  const traffic::Subject subject = traffic::SubjectOf(rollout::ViewOf(snapshot));
  if (subject.named.empty()) return;
  traffic::ServedKinds routes;
  for (const auto kind : {rollout::RouteKind::kHttp, rollout::RouteKind::kGrpc})
    routes[traffic::ResourceOf(kind).plural] = traffic::ResourceOf(kind);
  const auto network = traffic::ReadLiveNetwork(
      client, subject, {rollout::RouteKind::kHttp, rollout::RouteKind::kGrpc}, routes, stop);
  if (network) snapshot.facts.router = traffic::Glance(*network, subject, kube::SystemClock());
}

}  // namespace

kube::Result<std::vector<apps::Namespace>> ReadNamespaces(const kube::client::Client& client,
                                                          const SurveyScope& scope) {
  const kube::client::Target target{apps::Namespace::kResource, "", scope.ns};
  auto found = scope.ns.empty() ? ListObjects<apps::Namespace>(client, target, {.stop = scope.stop})
                                : GetAsList<apps::Namespace>(client, target, scope.stop);
  if (found) return found;
  if (found.error().code == kube::ErrorCode::kForbidden) return std::vector<apps::Namespace>();
  if (found.error().code != kube::ErrorCode::kNotFound) {
    return found.error().Wrap(scope.ns.empty() ? "list namespaces" : "get namespace " + scope.ns);
  }
  return kube::Error{kube::ErrorCode::kNotFound, "the namespace " + scope.ns + " does not exist"};
}

kube::Result<void> Survey(const kube::client::Client& client, const SurveyScope& scope,
                          const SurveyVisitor& visit) {
  const std::string& ns = scope.ns;
  auto deployments = ReadDeployments(client, scope);
  if (!deployments && deployments.error().code != kube::ErrorCode::kNotFound)
    return deployments.error();
  auto namespaces = ReadNamespaces(client, scope);
  if (!namespaces) return namespaces.error();
  if (!deployments) return deployments.error();
  if (!scope.group.empty()) {
    std::erase_if(*deployments, [&](const apps::Deployment& each) {
      return rollout::GroupOf(each) != scope.group;
    });
    if (deployments->empty())
      return kube::Error{kube::ErrorCode::kNotFound,
                         "no Deployment in " + ns + " has the annotation " +
                             std::string(rollout::kGroup) + ": " + scope.group};
  }
  if (deployments->empty()) return {};

  // A list comes in the order of etcd's keys, where "a-b/" is before "a/".
  std::ranges::sort(*deployments, {}, [](const apps::Deployment& each) {
    return std::tie(each.id.ns, each.id.name);
  });
  const size_t named = deployments->size();
  const kube::client::ListOptions selected{
      .label_selector = scope.name.empty() ? "" : deployments->front().selector.ToString(),
      .stop = scope.stop};
  const kube::Result<bool> has_peers = AddOtherMembers(client, scope, *deployments);
  if (!has_peers) return has_peers.error();
  auto replica_sets = List<apps::StoredReplicaSet>(
      client, {apps::ReplicaSet::kResource, ns},
      *has_peers ? kube::client::ListOptions{.stop = scope.stop} : selected);
  if (!replica_sets) return replica_sets.error();
  auto pods = scope.with_pods
                  ? List<apps::PodWithMessage>(client, {apps::Pod::kResource, ns}, selected)
                  : std::vector<apps::PodWithMessage>();
  if (!pods) return pods.error();

  std::vector<std::string> keys;
  for (const apps::Deployment& each : *deployments) keys.push_back(each.id.Key());
  if (!scope.with_peers) keys.resize(named);

  Holdings holdings;
  for (auto& each : *namespaces) holdings.Put(std::move(each));
  for (auto& each : *deployments) holdings.Put(std::move(each));
  for (auto& each : *replica_sets) holdings.Put(std::move(each));
  for (auto& each : *pods) holdings.Put(std::move(each));
  holdings.Settle();

  const PodDetails details{EventSource(client, scope), [&](const apps::Pod& pod) {
                             return holdings.TerminationMessageOf(pod);
                           }};
  for (size_t index = 0; index < keys.size(); ++index) {
    const bool is_peer = index >= named;
    rollout::Snapshot snapshot = holdings.SnapshotOf(keys[index]).value();
    AddRolledOutTemplate(client, scope.stop, scope.with_config_maps && !is_peer, snapshot);
    if (scope.with_pods && !is_peer) AddRouter(client, scope.stop, snapshot);
    visit(std::move(snapshot), details);
  }
  return {};
}

}  // namespace deployment_controller::snapshot
