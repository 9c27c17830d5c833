#include "convert/flagger_network.h"

#include <algorithm>
#include <vector>

namespace deployment_controller::convert {
namespace {

// The object must outlast the Canary, and GitOps tools must no longer leave it alone.
void TakeFromFlagger(Object& object) {
  Node& metadata = object.node.Ensure({"metadata"});
  if (object.owner_kind == "Canary") metadata.Erase("ownerReferences");
  for (const char* key :
       {"kustomize.toolkit.fluxcd.io/reconcile", "helm.toolkit.fluxcd.io/driftDetection",
        "flagger.kubernetes.io/original-configuration"})
    metadata.EraseWithin("annotations", key);
  object.printed = true;
}

Node ServicePortsOf(const Field& service, const Object& target) {
  service["port"].RequiredText();
  const Node& port = service["port"].Take();
  const Node& target_port = service["targetPort"] ? service["targetPort"].Take() : port;
  Node first = Node::Mapping(
      {{"name", service["portName"] ? service["portName"].Take() : Node::Text("http")},
       {"port", port},
       {"targetPort", target_port}});
  if (service["appProtocol"]) first.Set("appProtocol", service["appProtocol"].Take());
  Node ports = Node::List({first});
  if (!service["portDiscovery"].Flag().value_or(false)) return ports;

  for (const Node& container : target.node["spec"]["template"]["spec"]["containers"].Items()) {
    const std::string& name = container["name"].Value();
    if (name == "istio-proxy" || name == "envoy") continue;
    const std::span<const Node> declared = container["ports"].Items();
    for (size_t index = 0; index < declared.size(); ++index) {
      const Node& number = declared[index]["containerPort"];
      const Node& port_name = declared[index]["name"];
      if (number.Value() == target_port.Value() || port_name.Value() == target_port.Value() ||
          number.Value() == port.Value())
        continue;
      const Node unnamed = Node::Text("tcp-" + name + '-' + std::to_string(index));
      const bool has_own_name = !port_name.IsNull() && port_name.Value() != first["name"].Value();
      ports.children.push_back(Node::Mapping({{"name", has_own_name ? port_name : unnamed},
                                              {"port", number},
                                              {"targetPort", number}}));
    }
  }
  return ports;
}

void AddApexMetadata(const Field& service, Node& object) {
  for (const char* key : {"labels", "annotations"}) {
    if (const Field values = service["apex"][key])
      object.Ensure({"metadata"}).Set(key, values.Take());
  }
}

void ConvertService(const FlaggerCanary& canary, const Object& target, Inventory& inventory) {
  const Field service = canary.spec["service"];
  Node made = NewObject("v1", "Service", canary.service, canary.object);
  AddApexMetadata(service, made);
  Node& spec = made.Ensure({"spec"});
  if (service["headless"].Flag().value_or(false)) spec.Set("clusterIP", Node::Text("None"));
  if (service["trafficDistribution"])
    spec.Set("trafficDistribution", service["trafficDistribution"].Take());
  spec.Set("selector", SelectorOf(target));
  spec.Set("ports", ServicePortsOf(service, target));

  Object* const given = inventory.Find("", "Service", canary.object.ns, canary.service);
  if (given == nullptr) return canary.object.made.push_back(std::move(made));
  TakeFromFlagger(*given);
  given->node.Ensure({"spec"}).Set("selector", spec["selector"]);
  // Flagger overwrites the ports of a Service that the user wrote, so callers know only Flagger's.
  if (!given->from_cluster) given->node.Ensure({"spec"}).Set("ports", spec["ports"]);
}

// Only matches of a path are translated. Any other part of a match stays unread.
Node RouteMatchesOf(const Field& service) {
  Node matches = Node::List({});
  for (const Field& match : service["match"].Items()) {
    for (const auto& [key, type] : {std::pair("prefix", "PathPrefix"), std::pair("exact", "Exact"),
                                    std::pair("regex", "RegularExpression")}) {
      const Field path = match["uri"][key];
      if (!path) continue;
      matches.children.push_back(Node::Mapping(
          {{"path",
            Node::Mapping({{"type", Node::Text(type)}, {"value", Node::Text(path.Text())}})}}));
    }
  }
  return matches;
}

Node NewRoute(const FlaggerCanary& canary) {
  const Field service = canary.spec["service"];
  Node rule = Node::Mapping();
  if (Node matches = RouteMatchesOf(service); !matches.children.empty())
    rule.Set("matches", std::move(matches));
  if (service["timeout"]) rule.Ensure({"timeouts"}).Set("request", service["timeout"].Take());
  if (service["backendTimeout"])
    rule.Ensure({"timeouts"}).Set("backendRequest", service["backendTimeout"].Take());
  rule.Set("backendRefs", Node::List({Node::Mapping({{"name", Node::Text(canary.service)},
                                                     {"port", service["port"].Take()}})}));

  Node route =
      NewObject(std::string(kGatewayGroup) + "/v1", "HTTPRoute", canary.service, canary.object);
  AddApexMetadata(service, route);
  Node& spec = route.Ensure({"spec"});
  spec.Set("parentRefs", service["gatewayRefs"].Take());
  if (service["hosts"]) spec.Set("hostnames", service["hosts"].Take());
  spec.Set("rules", Node::List({rule}));

  // A route that lacked a filter or a match would change what users get.
  for (const Field& unread : service.Unread()) {
    unread.Refuse(
        "may shape the HTTPRoute that Flagger makes, so add that route to the input: kubectl get "
        "httproute " +
        canary.service + " -o yaml");
  }
  return route;
}

bool HasBackend(const Node& rule, const std::string& service) {
  return std::ranges::any_of(rule["backendRefs"].Items(), [&](const Node& backend) {
    return backend["name"].Value() == service;
  });
}

// For an A/B test, Flagger has one rule for the testers and another for everybody else.
void DropTestersRules(const FlaggerCanary& canary, Node& route) {
  Node* const rules = route.Find({"spec", "rules"});
  const auto is_for_testers = [&](const Node& rule) {
    return HasBackend(rule, canary.service + "-canary");
  };
  if (rules != nullptr && !std::ranges::all_of(rules->children, is_for_testers))
    std::erase_if(rules->children, is_for_testers);
}

}  // namespace

// Flagger selects by the first of these labels that the target's selector has.
Node SelectorOf(const Object& target) {
  const Node& labels = target.node["spec"]["selector"]["matchLabels"];
  for (const char* key : {"app", "name", "app.kubernetes.io/name"}) {
    if (!labels[key].IsNull()) return Node::Mapping({{key, labels[key]}});
  }
  return labels;
}

void ConvertFlaggerNetwork(const FlaggerCanary& canary, const Object& target, Inventory& inventory,
                           Release& release) {
  ConvertService(canary, target, inventory);
  release.SetService(canary.service);
  const Field service = canary.spec["service"];
  for (const char* key : {"primary", "canary"}) {
    if (!service[key].Take().IsNull())
      release.Note(service[key], service[key].path() + " is not carried over");
  }
  if (!service["gatewayRefs"] ||
      (!canary.provider.empty() && !canary.provider.starts_with("gatewayapi"))) {
    if (canary.provider == "kubernetes") return;
    release.Note(
        service,
        "no route of the Gateway API is named, so a step's share now counts pods. Whatever Flagger "
        "made for your mesh or ingress must be replaced by a route to the Service " +
            Quoted(canary.service));
    return;
  }
  release.AddGatewayRoute(rollout::RouteKind::kHttp, canary.service);
  Object* const given =
      inventory.Find(kGatewayGroup, "HTTPRoute", canary.object.ns, canary.service);
  if (given == nullptr) return canary.object.made.push_back(NewRoute(canary));
  TakeFromFlagger(*given);
  DropTestersRules(canary, given->node);
  service.Ignore({"gatewayRefs", "hosts", "match", "timeout", "backendTimeout", "rewrite",
                  "headers", "mirror", "corsPolicy"});
}

}  // namespace deployment_controller::convert
