#include "test/unit/traffic/shop.h"

#include <sstream>
#include <utility>
#include <variant>

#include "apps/meta.h"
#include "traffic/freshness.h"
#include "traffic/policy_json.h"
#include "traffic/route_json.h"
#include "traffic/service_json.h"

namespace deployment_controller::traffic {
namespace {

Ptr<apps::ReplicaSet> VersionCalled(const std::string& hash) {
  return std::make_shared<const apps::ReplicaSet>(
      apps::ReplicaSet{.id = {"shop", "web-" + hash, kube::api::Uid(hash)},
                       .labels = {{"app", "web"}, {apps::kHashLabel, hash}, {"version", hash}}});
}

template <typename T>
Ptr<T> Decoded(const Json& json) {
  return std::make_shared<const T>(*T::Decode(json.dump()));
}

}  // namespace

Shop::Shop()
    : subject{"shop",
              "web",
              {{RouteKind::kHttp, "web"}},
              {{"app", "web"}},
              {VersionCalled("old"), VersionCalled("new")},
              "web-old",
              "web-new"} {
  Add("Service", "web",
      Json::parse(R"({"type": "ClusterIP", "selector": {"app": "web"}, "ports": [{"port": 80}]})"));
  Add("Service", "other", Json::parse(R"({"selector": {"app": "other"}})"));
  Add("HTTPRoute", "web",
      Json::parse(
          R"({"parentRefs": [{"name": "front"}], "rules": [{"backendRefs": [{"name": "web", "port": 80, "weight": 7}]}]})"));
}

void Shop::Add(const std::string& kind, const std::string& name, const Json& spec) {
  objects[kind + '/' + name] = {{"kind", kind},
                                {"metadata",
                                 {{"namespace", "shop"},
                                  {"name", name},
                                  {"uid", std::to_string(++serial_)},
                                  {"generation", 1}}},
                                {"spec", spec}};
}

std::string Shop::Backends(size_t rule) {
  std::string text;
  for (const Json& each : route()["spec"]["rules"][rule]["backendRefs"]) {
    text +=
        (text.empty() ? "" : " ") + each["name"].get<std::string>() + '=' + each["weight"].dump();
  }
  return text;
}

void Shop::SetBackends(const std::string& text, size_t rule) {
  Json& edited = route()["spec"]["rules"][rule];
  if (rule > 0) edited["name"] = "rule-" + std::to_string(rule);
  edited["backendRefs"] = Json::array();
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const size_t sign = word.find('=');
    edited["backendRefs"].push_back({{"name", word.substr(0, sign)},
                                     {"port", 80},
                                     {"weight", std::stoi(word.substr(sign + 1))}});
  }
}

Network Shop::Read() const {
  Network network{.forbidden = forbidden, .unlisted = forbidden};
  for (const auto& [key, json] : objects) {
    if (key.starts_with("HTTPRoute/") || key.starts_with("GRPCRoute/")) {
      Json route = json;
      route.emplace(
          "status",
          Json::parse(
              R"({"parents": [{"parentRef": {"name": "front"}, "conditions": [{"type": "Accepted", "status": "True"}]}]})"));
      network.routes.push_back(Decoded<Route>(route));
    } else if (key.starts_with("Service/")) {
      const Ptr<Service> service = network.services[key.substr(key.find('/') + 1)] =
          Decoded<Service>(json);
      for (const std::string& pod : pods) {
        const std::string version = pod.substr(0, pod.rfind('-'));
        const apps::ReplicaSet* owner = subject.Find(version);
        if (owner != nullptr ? !Selects(service->selector, owner) : service->id.name != "web")
          continue;
        EndpointSlice slice{.service = service->id.name, .pods = {{pod, true}}};
        for (const Json& port : json["spec"].value("ports", Json::array())) {
          const Json target = port.value("targetPort", Json());
          if (!target.is_string() ||
              (subject.ports.contains(version) && subject.ports.at(version).Has({0, target})) ||
              (port_names.contains(version) && target == port_names.at(version)))
            slice.ports.insert(port.value("name", ""));
        }
        network.slices.push_back(std::make_shared<const EndpointSlice>(std::move(slice)));
      }
    } else {
      network.policies.push_back(Decoded<Policy>(json));
    }
  }
  return network;
}

const Position& Shop::Look() {
  position_ = std::make_unique<Position>(Read(), subject, settings, clock, recollection);
  return *position_;
}

void Shop::Apply(const Change& change) {
  const std::string name = ObjectOf(change).id.name;
  const auto put = [&](const std::string& kind, const std::string& body) {
    if (!objects.contains(kind + '/' + name)) Add(kind, name, Json::object());
    objects[kind + '/' + name].merge_patch(Json::parse(body));
  };
  if (const auto* edit = std::get_if<RouteEdit>(&change))
    put(std::string(ResourceOf(edit->route->kind).kind), EncodePatch(*edit));
  if (const auto* edit = std::get_if<SelectorEdit>(&change)) put("Service", EncodePatch(*edit));
  if (const auto* write = std::get_if<TwinWrite>(&change)) put("Service", EncodeWrite(*write));
  if (std::holds_alternative<TwinRemoval>(change)) objects.erase("Service/" + name);
  if (const auto* removal = std::get_if<PolicyRemoval>(&change))
    objects.erase(std::string(removal->copy->kind->kind) + '/' + name);
  if (const auto* write = std::get_if<PolicyWrite>(&change)) {
    const std::string kind(write->wanted.kind->kind);
    if (!write->existing) return put(kind, EncodeWrite(*write, "v1"));
    objects[kind + '/' + name].patch_inplace(Json::parse(EncodeWrite(*write, "v1")));
  }
}

Lines Shop::Steer(const rollout::Split& split) {
  Lines made;
  for (const Write* write = nullptr;
       made.size() < 99 && (write = Look().WriteToward(split)) != nullptr;) {
    Apply(write->change);
    made.push_back(write->description);
    for (const rollout::Event& event : write->events) events.push_back(event.reason);
  }
  return made;
}

Lines Shop::Reach(const rollout::Split& split) {
  Lines made;
  for (int drains = 0; drains < 4; ++drains) {
    for (std::string& each : Steer(split)) made.push_back(std::move(each));
    clock.Advance(settings.drain_time);
  }
  return made;
}

}  // namespace deployment_controller::traffic
