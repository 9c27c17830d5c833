#include "snapshot/survey.h"

#include <unordered_map>

#include <set>
#include "apps/stored_replica_set.h"
#include "kube/cache/manual_informer.h"
#include "rollout/planner/view.h"
#include "rollout/records/conditions.h"
#include "rollout/records/policy.h"
#include "snapshot/caches.h"
#include "snapshot/groups.h"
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
  return objects.error().Wrap("list " + std::string(target.resource.plural) + " in " +
                              (target.ns.empty() ? "all namespaces" : target.ns));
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

// A user who may not read Namespaces gets none. Without that right there is also no telling whether
// the namespace exists, because a list in a missing namespace is empty, and not an error.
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

template <typename T>
void Fill(kube::cache::ManualInformer<T>& informer, std::vector<T> objects) {
  informer.Replace(std::move(objects), {});
  informer.Process();
}

// Puts the objects into caches like the daemon's, so that both join them in the same way. It
// visits the Deployments whose keys are in `wanted`.
void VisitSnapshots(std::vector<apps::Namespace> namespaces,
                    std::vector<apps::Deployment> deployments,
                    std::vector<apps::StoredReplicaSet> stored,
                    std::vector<apps::PodWithMessage> listed_pods,
                    const std::set<std::string>& wanted, const EventSource& events,
                    const SurveyVisitor& visit) {
  std::unordered_map<std::string, std::string> messages;
  std::vector<apps::Pod> pods;
  for (apps::PodWithMessage& each : listed_pods) {
    if (!each.termination_message.empty())
      messages[each.object.id.Key()] = std::move(each.termination_message);
    pods.push_back(std::move(each.object));
  }
  const PodDetails details{events, [&](const apps::Pod& pod) { return messages[pod.id.Key()]; }};

  std::unordered_map<std::string, std::string> templates;
  std::vector<apps::ReplicaSet> replica_sets;
  for (apps::StoredReplicaSet& each : stored) {
    templates[each.object.id.Key()] = std::move(each.pod_template);
    replica_sets.push_back(std::move(each.object));
  }
  kube::cache::ManualInformer<apps::Deployment> deployment_cache;
  kube::cache::ManualInformer<apps::ReplicaSet> replica_set_cache;
  kube::cache::ManualInformer<apps::Pod> pod_cache;
  kube::cache::ManualInformer<apps::Namespace> namespace_cache;
  const Caches caches({deployment_cache, replica_set_cache, pod_cache, namespace_cache});
  Fill(namespace_cache, std::move(namespaces));
  Fill(deployment_cache, std::move(deployments));
  Fill(replica_set_cache, std::move(replica_sets));
  Fill(pod_cache, std::move(pods));

  Groups groups(caches);
  for (const auto& deployment : caches.deployments.List()) groups.Refresh(*deployment);

  for (const auto& deployment : caches.deployments.List()) {
    if (!wanted.contains(deployment->id.Key())) continue;
    rollout::Snapshot snapshot = caches.SnapshotOf(deployment);
    snapshot.group = groups.ViewFor(*deployment);
    snapshot.facts = {
        .deployment_is_live = true, .pods_are_live = true, .templates_compared = true};
    for (const auto& each : snapshot.replica_sets) {
      if (each->owner.empty()) continue;
      snapshot.facts.stored_templates[each->id.name] = templates[each->id.Key()];
    }
    visit(std::move(snapshot), details);
  }
}

}  // namespace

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

  std::set<std::string> wanted;
  for (const apps::Deployment& each : *deployments) wanted.insert(each.id.Key());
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

  VisitSnapshots(*std::move(namespaces), *std::move(deployments), *std::move(replica_sets),
                 *std::move(pods), wanted, EventSource(client, scope),
                 [&](rollout::Snapshot snapshot, const PodDetails& details) {
                   AddRolledOutTemplate(client, scope.stop, scope.with_config_maps, snapshot);
                   if (scope.with_pods) AddRouter(client, scope.stop, snapshot);
                   visit(std::move(snapshot), details);
                 });
  return {};
}

}  // namespace deployment_controller::snapshot
