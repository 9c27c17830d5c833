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
  const Node port = service["port"].TakeNumber();
  const Node target_port = service["targetPort"] ? service["targetPort"].TakeNumber() : port;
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

// Gives a Service of the input what the Canary asks for. Its own values have the last word.
void MergeSettings(const Node& wanted, Object& given, Inventory& inventory) {
  const auto merge = [&](Node& mapping, const Node& member, const std::string& what) {
    inventory.Spend(mapping.children.size(), given);
    if (mapping[member.key].Value() == member.Value() && !mapping[member.key].IsNull()) return;
    const bool is_absent = mapping[member.key].IsNull();
    if (is_absent) mapping.Set(member.key, member);
    inventory.Note(given, is_absent ? "it gets " + what + " from the Canary"
                                    : "it keeps its own value for " + what +
                                          ", though the Canary has another");
  };
  for (const char* key : {"labels", "annotations"}) {
    for (const Node& member : wanted["metadata"][key].children)
      merge(given.node.Ensure({"metadata", key}), member, Quoted(member.key) + " in its " + key);
  }
  Node& spec = given.node.Ensure({"spec"});
  if (const Node& distribution = wanted["spec"]["trafficDistribution"]; !distribution.IsNull())
    merge(spec, distribution, "trafficDistribution");
  const Node& headless = wanted["spec"]["clusterIP"];
  if (headless.IsNull() || spec["clusterIP"].Value() == "None") return;
  if (given.from_cluster || !(spec["type"].IsNull() || spec["type"].Value() == "ClusterIP")) {
    inventory.Note(given,
                   "the Canary's headless is not carried over, since this Service has an address");
  } else {
    merge(spec, headless, "a headless clusterIP");
  }
}

// Flagger overwrites the ports of a Service that the user wrote, so callers know only Flagger's.
void ReplacePorts(Node ports, Object& given, Inventory& inventory) {
  for (const Node& own : given.node["spec"]["ports"].Items()) {
    inventory.Spend(ports.children.size() * sizeof(Node), given);
    const auto same = std::ranges::find_if(ports.children, [&](const Node& port) {
      return port["port"].Value() == own["port"].Value();
    });
    if (same == ports.children.end()) {
      inventory.Note(given, own.line,
                     "this port is left out, since the Canary lacks it and Flagger removes it. Put "
                     "it back if callers need it");
      continue;
    }
    if (!own["nodePort"].IsNull()) same->Set("nodePort", own["nodePort"]);
    if (std::ranges::any_of(own.children, [&](const Node& member) {
          return member.Value() != (*same)[member.key].Value() &&
                 !(member.key == "protocol" && member.Value() == "TCP");
        }))
      inventory.Note(
          given, own.line,
          "this port gets the Canary's settings in place of its own, as it does from Flagger");
  }
  given.node.Ensure({"spec"}).Set("ports", std::move(ports));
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
  MergeSettings(made, *given, inventory);
  if (!given->from_cluster) ReplacePorts(spec["ports"], *given, inventory);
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
                                                     {"port", service["port"].TakeNumber()}})}));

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
