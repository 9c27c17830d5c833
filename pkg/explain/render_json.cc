#include <nlohmann/json.hpp>

#include "explain/check_view.h"
#include "explain/history_view.h"
#include "explain/render.h"
#include "rollout/model/router.h"

namespace deployment_controller::explain {
namespace {

using Json = nlohmann::json;

Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const TroubledPod& pod) {
  Json json = {{"name", pod.name},
               {"container", TextOrNull(pod.container)},
               {"terminationMessage", TextOrNull(pod.termination_message)},
               {"warnings", Json::array()}};
  for (const apps::PodEvent& each : pod.warnings) {
    json["warnings"].push_back({{"reason", each.reason}, {"message", each.message}});
  }
  return json;
}

Json ToJson(const Verdict& verdict) {
  constexpr const char* kNames[] = {"open", "complete", "failed"};
  return {{"result", kNames[static_cast<size_t>(verdict.kind)]},
          {"cause", TextOrNull(verdict.cause)}};
}

Json ToJson(const Management& management) {
  constexpr const char* kNames[] = {"daemon", "another", "nobody", "unknown"};
  return {{"kind", kNames[static_cast<size_t>(management.by)]},
          {"name", TextOrNull(management.name)},
          {"evidence", TextOrNull(management.evidence)}};
}

Json ToJson(const Setting& setting) {
  return {{"key", setting.key},
          {"value", setting.value},
          {"source", setting.inherited ? "Namespace" : "Deployment"},
          {"overrides", setting.overrides ? Json(*setting.overrides) : Json()}};
}

double InPercent(int32_t share) { return 100.0 * share / rollout::kAllRequests; }

Json ToJson(const PlanStep& step) {
  return {{"size", step.size},
          {"pods", step.pods},
          {"hold", step.hold},
          {"requestsPercent", step.share ? Json(InPercent(*step.share)) : Json()}};
}

Json ToJson(const Traffic& traffic) {
  return {{"route", traffic.route},
          {"requestsPercent", InPercent(traffic.share)},
          {"byPodsPercent", InPercent(traffic.by_pods)},
          {"bypasses", traffic.bypasses},
          {"testers", traffic.testers.empty() ? Json() : Json(traffic.testers)},
          {"accepted", traffic.accepted},
          {"canaryServices", traffic.canary_services},
          {"stableServices", traffic.stable_services}};
}

Json ToJson(const PlanProgress& progress) {
  return {{"state", rollout::ToString(progress.state)},
          {"finishing", progress.finishing},
          {"awaitsStart", progress.awaits_start},
          {"revision", progress.revision},
          {"stableRevision", TextOrNull(progress.stable_revision)},
          {"step", progress.step},
          {"steps", progress.steps},
          {"attempt", progress.attempt},
          {"available", progress.available},
          {"heldSeconds", progress.held.count()},
          {"clockRuns", progress.clock_runs},
          {"holdLeftSeconds", progress.hold_left ? Json(progress.hold_left->count()) : Json()},
          {"message", TextOrNull(progress.message)},
          {"awaitedTest", TextOrNull(progress.awaited_test)},
          {"job", TextOrNull(progress.job)}};
}

Json ToJson(const ConfigChange& change) {
  return {{"configMap", change.config_map},
          {"added", change.added},
          {"changed", change.changed},
          {"removed", change.removed}};
}

Json AcceptedCommands(const Explanation& e) {
  const PlanProgress progress = e.progress.value_or(PlanProgress());
  Json accepted = Json::array();
  if (progress.can_promote) accepted.push_back("promote");
  if (progress.can_promote_fully) accepted.push_back("promote --full");
  if (progress.can_abort || e.earlier_canary) accepted.push_back("abort");
  if (progress.can_retry) accepted.push_back("retry");
  return accepted;
}

Json ToJson(const Explanation& e) {
  Json json = {{"namespace", e.ns}, {"name", e.name}, {"state", ToString(e.state)}};
  json["since"] = e.since ? Json(kube::api::FormatTimestamp(*e.since)) : Json();
  json["forSeconds"] = e.since ? Json(e.stuck_for.count()) : Json();
  json["release"] = ToJson(e.verdict);
  json["managedBy"] = ToJson(e.management);
  json["namespaceRead"] = e.namespace_read;
  json["settings"] = Json::array();
  for (const Setting& each : e.settings) json["settings"].push_back(ToJson(each));
  json["plan"] = Json::array();
  for (const PlanStep& each : e.plan) json["plan"].push_back(ToJson(each));
  json["canary"] = e.progress ? ToJson(*e.progress) : Json();
  json["earlierCanary"] = e.earlier_canary ? Json(*e.earlier_canary) : Json();
  json["accepts"] = AcceptedCommands(e);
  json["checks"] = e.checks ? ChecksToJson(*e.checks) : Json();
  json["traffic"] = e.traffic ? ToJson(*e.traffic) : Json();
  json["configChanges"] = Json::array();
  for (const ConfigChange& each : e.config_changes) json["configChanges"].push_back(ToJson(each));
  json["group"] = e.membership ? Json{{"name", e.membership->group},
                                      {"abortedWith", TextOrNull(e.membership->aborted_with)}}
                               : Json();
  json["stall"] =
      e.stall ? Json{{"reason", e.stall->ReasonName()}, {"message", e.stall->message}} : Json();
  json["pod"] = e.pod ? ToJson(*e.pod) : Json();
  json["lastFailure"] = e.last_failure ? Json{{"reason", e.last_failure->reason},
                                              {"message", e.last_failure->message}}
                                       : Json();
  json["commands"] = Json::array();
  for (const Command& each : e.commands)
    json["commands"].push_back({{"purpose", each.purpose}, {"command", each.line}});
  json["next"] = Json::array();
  for (const NextStep& step : e.next) {
    json["next"].push_back({{"action", step.action}, {"reason", step.reason}});
  }
  json["waitingFor"] = TextOrNull(e.waiting_for);
  json["warnings"] = e.warnings;
  json["observed"] = e.observed;
  json["restored"] = e.restored && !e.progress;
  json["progressReason"] = TextOrNull(e.progress_reason);
  json["deadlineInSeconds"] = e.deadline_in ? Json(e.deadline_in->count()) : Json();
  json["strategy"] = e.recreate ? "Recreate" : "RollingUpdate";
  json["replicas"] = {{"desired", e.desired},
                      {"requested", e.requested},
                      {"updated", e.updated},
                      {"available", e.available}};
  json["budgets"] = {{"maxSurge", e.max_surge},
                     {"maxUnavailable", e.max_unavailable},
                     {"maxRequested", e.desired + e.max_surge},
                     {"minAvailable", e.desired - e.max_unavailable}};
  json["revisions"] = Json::array();
  for (const Revision& each : e.revisions) {
    json["revisions"].push_back({{"revision", each.revision},
                                 {"replicaSet", each.replica_set},
                                 {"size", each.size},
                                 {"available", each.available},
                                 {"images", each.images},
                                 {"current", each.current},
                                 {"lastGood", each.last_good}});
  }
  return json;
}

Json TimeOrNull(apps::Timestamp time) {
  return time == apps::Timestamp() ? Json() : Json(kube::api::FormatTimestamp(time));
}

Json ToJson(const rollout::HistoryEntry& entry) {
  return {{"kind", rollout::HistoryEntry::kKindNames[static_cast<size_t>(entry.kind)]},
          {"time", TimeOrNull(entry.time)},
          {"step", entry.step > 0 ? Json(entry.step) : Json()},
          {"command", TextOrNull(entry.command)},
          {"user", TextOrNull(entry.user)},
          {"reason", TextOrNull(entry.reason)},
          {"cause", TextOrNull(entry.cause)}};
}

Json ToJson(const Release& release) {
  const rollout::HistoryEntry end = release.end.value_or(rollout::HistoryEntry());
  Json json = {{"revision", release.revision},     {"replicaSet", release.replica_set},
               {"images", release.images},         {"started", TimeOrNull(release.started)},
               {"ended", TimeOrNull(end.time)},    {"outcome", OutcomeOf(release)},
               {"reason", TextOrNull(end.reason)}, {"cause", TextOrNull(end.cause)},
               {"events", Json::array()}};
  for (const rollout::HistoryEntry& each : release.events) json["events"].push_back(ToJson(each));
  return json;
}

std::string Indented(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string RenderJson(const Explanation& explanation) { return Indented(ToJson(explanation)); }

std::string RenderJson(const Releases& releases) {
  Json json = {{"namespace", releases.ns}, {"name", releases.name}, {"revisions", Json::array()}};
  for (const Release& each : releases.all) json["revisions"].push_back(ToJson(each));
  return Indented(json);
}

std::string RenderJsonLine(const Explanation& explanation) {
  return ToJson(explanation).dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string RenderJson(const std::vector<Explanation>& explanations) {
  Json json = {{"items", Json::array()}};
  for (const Explanation& each : explanations) json["items"].push_back(ToJson(each));
  return Indented(json);
}

}  // namespace deployment_controller::explain
