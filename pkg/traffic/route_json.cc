#include "traffic/route_json.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "kube/util/text.h"
#include "rollout/identity/new_replica_set.h"
#include "traffic/json_fields.h"
#include "traffic/match_json.h"
#include "traffic/record_json.h"
#include "traffic/testers_json.h"

namespace deployment_controller::traffic {
namespace {

constexpr int64_t kMostGeneration = std::numeric_limits<int64_t>::max();

Rule RuleOf(Json json, Route& route) {
  Rule rule{.name = Text(json, "name"), .matches = DecodeMatches(json, route.kind)};
  for (Json backend : Items(json, "backendRefs")) {
    const std::string service = IsLocalService(backend, route.id.ns) ? Text(backend, "name") : "";
    route.ports.emplace(service, Number(backend, "port", kHighestPort));
    const std::optional<int32_t> weight = Weight(Member(backend, "weight"));
    if (weight) backend.erase("weight");
    if (!service.empty()) backend.erase("name");
    rule.backends.push_back({service, weight, apps::Dump(backend)});
  }
  if (json.is_object()) json.erase("backendRefs");
  rule.fingerprint = rollout::ShortHash(apps::Dump(json));
  return rule;
}

// Gateways differ in how they repeat a parentRef, so this is 0 only if the two contradict each
// other. Otherwise it is higher for each detail on which they agree.
int Likeness(const Json& wanted, const Json& reported, const std::string& ns) {
  const auto gist = [&](const Json& parent) {
    return std::tuple(Text(parent, "kind", "Gateway"), Text(parent, "namespace", ns),
                      Text(parent, "name"));
  };
  if (gist(wanted) != gist(reported)) return 0;
  int likeness = 1;
  for (const char* detail : {"sectionName", "port"}) {
    if (Member(wanted, detail) == Member(reported, detail)) {
      ++likeness;
    } else if (wanted.contains(detail) && reported.contains(detail)) {
      return 0;
    }
  }
  return likeness;
}

ParentReport ReportIn(const Json& status, const std::string& name) {
  ParentReport report{name};
  for (const Json& condition : Items(status, "conditions")) {
    const std::string type = Text(condition, "type");
    // GKE has Reconciled in place of ResolvedRefs, and only that says that it serves the route.
    if (type != "Accepted" && type != "ResolvedRefs" && type != "Reconciled") continue;
    report.has_reported = report.has_reported || type == "Accepted";
    if (const int64_t generation = Number(condition, "observedGeneration", kMostGeneration);
        generation > 0) {
      report.generation = std::min(generation, report.generation.value_or(generation));
    }
    if (Text(condition, "status") == "True") continue;
    const std::string detail =
        Text(condition, "message").empty() ? Text(condition, "reason") : Text(condition, "message");
    (type == "ResolvedRefs" ? report.unresolved : report.refusal) = kube::Printable(
        name + " reports " + type + " as " + Text(condition, "status") + ": " + detail, 400);
  }
  return report;
}

// A controller that has been replaced may have left its report behind, so the newest counts.
ParentReport ReportOn(const Json& parent, const Json& route, const std::string& ns) {
  ParentReport best{kube::Printable(Text(parent, "name"), 253)};
  std::tuple<int, int64_t, bool> best_rank;
  for (const Json& status : Items(Member(route, "status"), "parents")) {
    const int likeness = Likeness(parent, Member(status, "parentRef"), ns);
    if (likeness == 0) continue;
    ParentReport report = ReportIn(status, best.name);
    const std::tuple rank(likeness, report.generation.value_or(0), !report.refusal.empty());
    if (rank <= best_rank) continue;
    best_rank = rank;
    best = std::move(report);
  }
  return best;
}

Json BackendsOf(const auto& rule) {
  Json backends = Json::array();
  for (const Backend& each : rule.backends) {
    Json& backend = backends.emplace_back(ParseWithoutDepths(each.rest));
    if (!each.service.empty()) backend["name"] = each.service;
    if (each.weight) backend["weight"] = *each.weight;
  }
  return backends;
}

// `stored` has all rules of the route, and `users` only the user's.
Json JsonOfTesters(const TestersRule& rule, const Route& route, const Json& stored,
                   const Json& users) {
  if (rule.place) return stored[*rule.place];
  const auto source = std::ranges::find(route.rules, rule.source, &Rule::fingerprint);
  Json json = TestersRuleFor(users[source - route.rules.begin()], rule.header, route.kind);
  json["backendRefs"] = BackendsOf(rule);
  return json;
}

}  // namespace

kube::Result<Route> Route::Decode(std::string_view text) {
  Route route{.json = std::string(text)};
  const kube::Result<Json> json = ParseObject(text, route.id);
  if (!json) return json.error();
  const Json& metadata = Member(*json, "metadata");
  const Json& spec = Member(*json, "spec");
  if (Text(*json, "kind") == ResourceOf(RouteKind::kGrpc).kind) route.kind = RouteKind::kGrpc;
  route.generation = Number(metadata, "generation", kMostGeneration);
  for (const Json& rule : Items(spec, "rules")) route.rules.push_back(RuleOf(rule, route));
  SeparateTesters(Items(spec, "rules"), route);
  for (const Json& parent : Items(spec, "parentRefs")) {
    route.parents.push_back(ReportOn(parent, *json, route.id.ns));
    route.attachments.push_back({Text(parent, "kind", "Gateway") + '/' +
                                     Text(parent, "namespace", route.id.ns) + '/' +
                                     Text(parent, "name"),
                                 Text(parent, "sectionName")});
  }
  for (const Json& host : Items(spec, "hostnames")) {
    if (host.is_string()) route.hostnames.push_back(host.get<std::string>());
  }
  route.created = Text(metadata, "creationTimestamp");
  route.records = RecordsIn(metadata, route.rules);
  route.is_borrowed = IsBorrowed(metadata);
  return route;
}

std::string EncodePatch(const RouteEdit& edit) {
  const Route& route = *edit.route;
  const Json json = ParseWithoutDepths(route.json);
  Json patch = {
      {"metadata", MetadataWithRecord(route.id, route.records, edit.deployment, edit.record)}};
  if (!edit.ChangesRules()) {
    patch["metadata"]["managedFields"] = ManagersWithoutUs(Member(json, "metadata"));
    return apps::Dump(patch);
  }
  const Json& stored = Items(Member(json, "spec"), "rules");
  Json rules = UsersRulesIn(stored, route);
  for (size_t index = 0; index < edit.rules.size(); ++index) {
    if (edit.rules[index] != route.rules[index])
      rules[index]["backendRefs"] = BackendsOf(edit.rules[index]);
  }
  // A tie goes to the earlier rule, so at the end the testers' rules win none.
  for (const TestersRule& each : edit.testers.value_or(route.testers))
    rules.push_back(JsonOfTesters(each, route, stored, rules));
  patch["spec"]["rules"] = rules.empty() ? Json() : rules;
  return apps::Dump(patch);
}

std::string EncodeDisowning(const RouteEdit& edit) {
  const Route& route = *edit.route;
  const auto stored = route.records.find(edit.deployment);
  if (edit.ChangesRules() || stored == route.records.end() || edit.record != stored->second)
    return "";
  const Json json = ParseWithoutDepths(route.json);
  const Json& metadata = Member(json, "metadata");
  Json patch = Json::array();
  // Whoever has changed one of these since must keep the ownership of what they wrote.
  for (const char* key :
       {"uid", "generation", "labels", "annotations", "finalizers", "ownerReferences"}) {
    patch.push_back({{"op", "test"},
                     {"path", std::string("/metadata/") + key},
                     {"value", Member(metadata, key)}});
  }
  patch.push_back(
      {{"op", "add"}, {"path", "/metadata/managedFields"}, {"value", ManagersWithoutUs(metadata)}});
  return apps::Dump(patch);
}

}  // namespace deployment_controller::traffic
