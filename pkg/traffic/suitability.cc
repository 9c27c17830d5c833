#include "traffic/suitability.h"

#include <algorithm>
#include <ranges>

#include "kube/util/text.h"
#include "traffic/copies.h"
#include "traffic/forks.h"
#include "traffic/testers_fit.h"

namespace deployment_controller::traffic {
namespace {

std::string ProblemOfRoute(const Layout& layout, const rollout::RouteName& name) {
  const auto found = std::ranges::find(layout.routes, name,
                                       [](const RouteInPlay& each) { return each.route->Name(); });
  if (found == layout.routes.end()) return "does not exist";
  const Route& route = *found->route;
  if (route.parents.empty()) return "has no parentRefs";
  if (std::ranges::empty(found->forks) ||
      std::ranges::all_of(found->forks, &std::vector<Fork>::empty)) {
    if (!found->coarse_service.empty())
      return "gives Service " + found->coarse_service +
             " too low a weight to be split beside other backends";
    return "has no rule that sends requests to a Service which selects the Deployment's pods";
  }
  for (size_t index = 0; index < route.rules.size(); ++index) {
    size_t backends = route.rules[index].backends.size();
    for (const Fork& fork : found->forks[index]) backends = backends + 3 - fork.members.size();
    if (backends > kMostBackends)
      return "has no room for the versions' Services in rule " + std::to_string(index + 1);
  }
  if (found->stored == nullptr && route.records.size() >= kMostRecords) {
    return "is in use by " + std::to_string(kMostRecords) + " other Deployments";
  }
  return "";
}

std::string ProblemOfNamedService(const Layout& layout, const std::string& name) {
  const Service* service = layout.network.FindService(name);
  if (service == nullptr) return "does not exist";
  if (layout.network.unlisted.contains(kServices.plural))
    return "needs the role for routes, to list services";
  if (layout.services.contains(name) && !service->selector.empty()) return "";
  return service->selector.Find(apps::kHashLabel) ? "selects by pod-template-hash already"
                                                  : "does not select the Deployment's pods";
}

std::string ProblemOfTwins(const Layout& layout) {
  if (layout.services.size() > kMostServices)
    return "its routes lead to more than " + std::to_string(kMostServices) + " Services";
  for (const std::string& side : {layout.subject.stable, layout.subject.canary}) {
    if (layout.subject.Find(side) == nullptr) continue;
    const Version version = layout.VersionOf(side);
    if (version.hash.empty())
      return "no Service can select the pods of ReplicaSet " + side +
             " alone, since they lack the label pod-template-hash";
    for (const auto& [name, users] : layout.services) {
      if (!users.object) return "the Service " + name + " does not exist";
      const std::string twin = CopyName(name, version);
      if (layout.network.services.contains(twin) && !layout.OriginOf(twin))
        return "the name of Service " + twin + " is taken";
    }
  }
  return "";
}

std::string ProblemOf(const Layout& layout) {
  for (const rollout::RouteName& name : layout.subject.named) {
    std::string problem = name.kind == RouteKind::kService
                              ? ProblemOfNamedService(layout, name.name)
                              : ProblemOfRoute(layout, name);
    for (const std::string_view plural :
         {kEndpointSlices.plural, kServices.plural, ResourceOf(name.kind).plural}) {
      if (layout.network.forbidden.contains(plural))
        problem = "needs the role for routes, to read " + std::string(plural);
    }
    if (!problem.empty()) return "the route " + name.ToString() + ' ' + problem;
  }
  return ProblemOfTwins(layout);
}

// The other workload that one of the user's Services selects, or an empty text.
std::string OtherWorkloadBehind(const Layout& layout, const Inquiries& inquiries,
                                const std::string& service) {
  for (const std::string& pod : StrangersBehind(layout, service)) {
    const auto known = inquiries.workloads.find(pod);
    if (known != inquiries.workloads.end() && !known->second.empty())
      return kube::Printable(known->second, 320);
  }
  return "";
}

// Why a version's own Services would not do what the user's do, or an empty text.
std::string UnfaithfulnessOf(const Layout& layout, const Inquiries& inquiries) {
  for (const auto& [service, users] : layout.services) {
    const std::string workload = OtherWorkloadBehind(layout, inquiries, service);
    if (!workload.empty())
      return "the Service " + service + " also selects the pods of " + workload +
             ", which would lose their requests";
  }
  return inquiries.refused_copy;
}

// That may last only a moment, so it holds a plan where it is, and takes nothing back.
std::string ProblemOfPolicies(const Layout& layout) {
  const PolicyKind* kind = layout.services.empty() ? nullptr : UnreadPolicyKind(layout.network);
  if (kind == nullptr) return "";
  return "a version's Service needs a copy of each " + std::string(kind->kind) +
         (layout.network.forbidden.contains(kind->plural)
              ? ", and the role for routes may not read those"
              : ", and the server fails to list those");
}

std::string ProblemOfTesters(const Layout& layout) {
  for (const RouteInPlay& each : layout.routes) {
    const std::string misfit = each.is_named ? MisfitOfTesters(layout, each) : "";
    if (!misfit.empty()) return "the route " + each.route->Name().ToString() + ' ' + misfit;
  }
  return "";
}

// A canary that the user's Service misses holds the plan only once stable's twin exists, since that
// then keeps its target when the user's Service gets the new one.
std::string ProblemOfPorts(const Layout& layout, const rollout::Traffic& traffic) {
  const Subject& subject = layout.subject;
  if (subject.stable.empty()) return "";
  for (const auto& [name, users] : layout.services) {
    const std::string targets = "the Service " + name + " targets port ";
    if (const std::string doubted = users.FitOf(subject.stable).doubted; !doubted.empty()) {
      return targets + doubted + ", and it cannot be told which port of ReplicaSet " +
             subject.stable +
             " stands for that; if the targetPort has changed, put it back until " + "Service " +
             CopyName(name, layout.VersionOf(subject.stable)) +
             " has it, and otherwise release this without the annotation route";
    }
    const PortFit fit = users.FitOf(subject.canary);
    const std::string& lacking = fit.missed.empty() ? fit.doubted : fit.missed;
    if (!lacking.empty() && traffic.engaged)
      return targets + lacking + ", which the new template does not declare";
  }
  return "";
}

bool HasUnknownPods(const Layout& layout, const Inquiries& inquiries) {
  return std::ranges::any_of(layout.services, [&](const auto& each) {
    return !std::ranges::all_of(StrangersBehind(layout, each.first), [&](const std::string& pod) {
      return inquiries.workloads.contains(pod);
    });
  });
}

// A Service that its user has pointed at another workload has endpoints without any of our
// versions.
void FindUnselected(const Layout& layout, const Inquiries& inquiries, rollout::Traffic& traffic) {
  for (const auto& [name, users] : layout.services) {
    if (users.object &&
        (users.selector.empty() || !OtherWorkloadBehind(layout, inquiries, name).empty()))
      continue;
    const auto names_it = [&service = name](const RouteInPlay& each) {
      return each.Services().contains(service);
    };
    if (users.pinned.empty() && !layout.IsSelectorRouter() &&
        std::ranges::none_of(layout.routes, names_it))
      continue;
    for (const Ptr<apps::ReplicaSet>& each : layout.subject.replica_sets) {
      if (users.Reaches(each.get())) continue;
      traffic.unselected.push_back(each->id.name);
      if (!users.object || traffic.SideOf(each->id.name).most == 0) continue;
      if (Selects(users.selector, each.get())) {
        traffic.warnings.push_back(
            {"PortMissing", "The Service " + name + " as you wrote it targets port " +
                                users.FitOf(each->id.name).missed + ", which ReplicaSet \"" +
                                each->id.name +
                                "\" lacks. Requests reach that on a port of its own, and nothing "
                                "is put back while they would fail."});
        continue;
      }
      traffic.warnings.push_back(
          {"SelectorChanged", "The Service " + name +
                                  " as you wrote it does not select ReplicaSet \"" + each->id.name +
                                  "\". Requests reach that by the Deployment's own selector, and "
                                  "nothing is put back while they would fail."});
    }
  }
}

void FindMismatches(const Layout& layout, rollout::Traffic& traffic) {
  const Subject& subject = layout.subject;
  if (subject.stable.empty()) return;
  for (const auto& [version, service] : layout.portless) {
    const auto users = layout.services.find(service);
    if (users != layout.services.end() && !users->second.FitOf(version).missed.empty()) continue;
    traffic.warnings.push_back({"PortMissing", "The pods of ReplicaSet \"" + version +
                                                   "\" lack a port that Service " + service +
                                                   " asks for by name."});
  }
  for (const std::string& service : layout.canary_only) {
    traffic.warnings.push_back(
        {"SelectorChanged", "The Service " + service +
                                " selects only the canary, and is left alone. Its requests fail "
                                "while the canary has no pod, as after an abort."});
  }
}

void WarnOfCoarseWeights(const Layout& layout, rollout::Traffic& traffic) {
  for (const RouteInPlay& each : layout.routes) {
    if (each.coarse_service.empty()) continue;
    traffic.warnings.push_back(
        {"CoarseWeights", "Beside other backends of " + each.route->Name().ToString() +
                              ", the weight of Service " + each.coarse_service +
                              " is too low to be split, so that rule reaches the canary by its "
                              "share of the pods. Multiply the rule's weights by 100."});
  }
}

}  // namespace

std::vector<std::string> StrangersBehind(const Layout& layout, const std::string& service) {
  const auto endpoints = layout.endpoints.find(service);
  if (endpoints == layout.endpoints.end()) return {};
  std::vector<std::string> strangers;
  for (const auto& [pod, is_ready] : endpoints->second) {
    if (std::ranges::none_of(layout.subject.replica_sets, [&, &name = pod](const auto& each) {
          return IsPodOf(name, each->id.name);
        }))
      strangers.push_back(pod);
  }
  return strangers;
}

void JudgeSuitability(const Layout& layout, const Inquiries& inquiries, rollout::Traffic& traffic) {
  traffic.problem = ProblemOf(layout);
  const std::string unfaithfulness = UnfaithfulnessOf(layout, inquiries);
  std::string cause = unfaithfulness.empty() ? ProblemOfPolicies(layout) : unfaithfulness;
  if (cause.empty() && traffic.problem.empty()) cause = ProblemOfTesters(layout);
  if (cause.empty() && traffic.problem.empty()) cause = ProblemOfPorts(layout, traffic);
  if (!cause.empty() && layout.is_lenient) {
    traffic.warnings.push_back({"InvalidPlan", "The canary plan does not suit its route: " + cause +
                                                   ". It will hold up the next release."});
  } else if (!cause.empty()) {
    traffic.problem = cause;
    traffic.unfaithful = !unfaithfulness.empty();
  } else if (traffic.problem.empty() && !traffic.engaged && HasUnknownPods(layout, inquiries)) {
    traffic.problem = "its Services have pods whose workload cannot be read";
  } else if (traffic.problem.empty() && !traffic.engaged && inquiries.lacks_ports) {
    traffic.problem = "the ports of its ReplicaSets cannot be read";
  }
  FindUnselected(layout, inquiries, traffic);
  FindMismatches(layout, traffic);
  WarnOfCoarseWeights(layout, traffic);
  for (const std::string& counter : inquiries.pod_counters) {
    traffic.warnings.push_back(
        {"IdlePodsCount", "A plan with a route runs pods that get few or no requests, and " +
                              kube::Printable(counter, 320) + " counts them like any other."});
  }
}

std::vector<std::string> BypassesOf(const Layout& layout) {
  std::vector<std::string> bypasses;
  for (const auto& [name, users] : layout.services) {
    if (users.pinned.empty() && !layout.IsSelectorRouter())
      bypasses.push_back("Callers of Service " + name +
                         " inside the cluster reach the canary by its share of the pods");
  }
  for (const Ptr<Route>& route : layout.network.routes) {
    const auto in_play = std::ranges::find(layout.routes, route, &RouteInPlay::route);
    for (size_t rule = 0; rule < route->rules.size(); ++rule) {
      const std::vector<Backend>& backends = route->rules[rule].backends;
      for (size_t index = 0; index < backends.size(); ++index) {
        const auto has_it = [&](const Fork& fork) {
          return std::ranges::count(fork.members, index) > 0;
        };
        if (backends[index].weight == 0 ||
            (in_play != layout.routes.end() && std::ranges::any_of(in_play->forks[rule], has_it)))
          continue;
        const std::string& service = backends[index].service;
        const auto users = layout.services.find(service);
        const bool is_canary = layout.OriginOf(service).value_or(CopyMark()).version.replica_set ==
                                   layout.subject.canary &&
                               !layout.subject.canary.empty();
        if (is_canary || (users != layout.services.end() && users->second.pinned.empty())) {
          bypasses.push_back("Rule " + std::to_string(rule + 1) + " of " +
                             route->Name().ToString() +
                             " reaches the canary past our weights, through Service " + service);
        }
      }
    }
  }
  return bypasses;
}

}  // namespace deployment_controller::traffic
