#include "traffic/record_json.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "kube/api/object_names.h"
#include "rollout/model/router.h"
#include "traffic/forks.h"

namespace deployment_controller::traffic {
namespace {

constexpr const char* kRecordsAnnotation = "deployment-controller.io/traffic";
// Sixteen rules for each of sixteen Deployments fit in this.
constexpr size_t kLongestRecords = size_t{64} * 1024;
constexpr size_t kMostNamesInRecord = 64;

Version VersionIn(const Json& record, const char* key) {
  const Version version{Text(Member(record, key), "replicaSet"), Text(Member(record, key), "hash")};
  return kube::api::IsDnsSubdomain(version.replica_set) && kube::api::IsDnsLabel(version.hash)
             ? version
             : Version();
}

std::set<std::string> NamesIn(const Json& record, const char* key) {
  std::set<std::string> names;
  for (const Json& each : Items(record, key)) {
    if (each.is_string() && kube::api::IsDnsLabel(each.get<std::string>()) &&
        names.size() < kMostNamesInRecord)
      names.insert(each.get<std::string>());
  }
  return names;
}

// The server would refuse to put a forged target back, and the pin would stay with it.
apps::StringMap TargetsIn(const Json& record, const char* key) {
  const apps::StringMap stored = StringsOf(Member(record, key));
  std::vector<apps::StringMap::Entry> entries = stored.Entries();
  std::erase_if(entries, [](const auto& each) { return JsonOfTarget(each.second).is_null(); });
  return apps::StringMap(std::move(entries));
}

Record CommonPartOf(const Json& json) {
  Record record{.services = NamesIn(json, "services")};
  record.written += std::chrono::milliseconds(Number(json, "written", int64_t{1} << 42));
  record.drain_time = std::chrono::seconds(Number(json, "drainSeconds", int64_t{1} << 31));
  return record;
}

Record RecordOf(const Json& json) {
  Record record = CommonPartOf(json);
  record.keeper = VersionIn(json, "keeper");
  record.other = VersionIn(json, "other");
  record.keeper_share = static_cast<int32_t>(Number(json, "keeperShare", rollout::kAllRequests));
  record.other_share =
      static_cast<int32_t>(Number(json, "otherShare", rollout::kAllRequests - record.keeper_share));
  for (const Json& fork : Items(json, "forks"))
    record.forks[Text(fork, "key")] = {Weight(Member(fork, "weight")), Text(fork, "written")};
  record.cold = NamesIn(json, "cold");
  record.lenient = Member(json, "lenient") == true;
  record.users_selector = StringsOf(Member(json, "usersSelector"));
  record.pinned_selector = StringsOf(Member(json, "pinnedSelector"));
  record.users_targets = TargetsIn(json, "usersTargets");
  record.pinned_targets = TargetsIn(json, "pinnedTargets");
  return record;
}

// Format 1 changed only rules with one backend, left only twins in them, and listed the user's
// weights in the order of those rules.
Record RecordOfFormatOne(const Json& json, const std::vector<Rule>& rules) {
  Record record = CommonPartOf(json);
  record.keeper = VersionIn(json, "stable");
  record.other = VersionIn(json, "canary");
  record.lenient = true;
  const Json& weights = Items(json, "weights");
  for (const Rule& rule : rules) {
    for (const std::string& service : record.services) {
      const auto is_twin = [&](const Backend& each) {
        return each.service == CopyName(service, record.keeper) ||
               each.service == CopyName(service, record.other);
      };
      if (rule.backends.empty() || !std::ranges::all_of(rule.backends, is_twin)) continue;
      const size_t index = record.forks.size();
      record.forks[Fork{service}.Key(rule)] = {
          index < weights.size() ? Weight(weights[index]) : std::nullopt, Signature(rule.backends)};
    }
  }
  // A twin without requests was left out of the rules. A record without a canary has no such twin.
  const int64_t share = Number(json, "share", 10000);
  const Version& idle = share == 0 ? record.other : record.keeper;
  if ((share == 0 || share == 10000) && !idle.hash.empty()) {
    for (const std::string& service : record.services) record.cold.insert(CopyName(service, idle));
  }
  return record;
}

Json JsonOfRecord(const Record& record) {
  const auto version = [](const Version& each) {
    return Json{{"replicaSet", each.replica_set}, {"hash", each.hash}};
  };
  Json json = {{"keeper", version(record.keeper)},
               {"other", version(record.other)},
               {"written", record.written.time_since_epoch().count()},
               {"drainSeconds", record.drain_time.count()}};
  if (!record.pinned_selector.empty()) {
    json["usersSelector"] = JsonOf(record.users_selector);
    json["pinnedSelector"] = JsonOf(record.pinned_selector);
    if (!record.users_targets.empty()) json["usersTargets"] = JsonOf(record.users_targets);
    if (!record.pinned_targets.empty()) json["pinnedTargets"] = JsonOf(record.pinned_targets);
    return json;
  }
  json["keeperShare"] = record.keeper_share;
  json["otherShare"] = record.other_share;
  json["services"] = record.services;
  for (const auto& [key, fork] : record.forks) {
    json["forks"].push_back({{"key", key},
                             {"weight", fork.users_weight ? Json(*fork.users_weight) : Json()},
                             {"written", fork.written}});
  }
  if (!record.cold.empty()) json["cold"] = record.cold;
  if (record.lenient) json["lenient"] = true;
  return json;
}

}  // namespace

Records RecordsIn(const Json& metadata, const std::vector<Rule>& rules) {
  const std::string text = Text(Member(metadata, "annotations"), kRecordsAnnotation);
  if (text.empty() || text.size() > kLongestRecords || !Json::accept(text)) return {};
  const Json stored = apps::ParseReply(text);
  const Json& deployments = Member(stored, "deployments");
  const Json& format = Member(stored, "version");
  if ((format != 1 && format != 2) || !deployments.is_object() || deployments.size() > kMostRecords)
    return {};
  Records records;
  for (const auto& each : deployments.items()) {
    Record record = format == 1 ? RecordOfFormatOne(each.value(), rules) : RecordOf(each.value());
    if (kube::api::IsDnsSubdomain(each.key()) && !record.keeper.hash.empty())
      records.emplace(each.key(), std::move(record));
  }
  return records;
}

Json MetadataWithRecord(const kube::api::Identity& id, Records records,
                        const std::string& deployment, const std::optional<Record>& record) {
  records.erase(deployment);
  if (record) records.emplace(deployment, *record);
  Json deployments;
  for (const auto& [name, each] : records) deployments[name] = JsonOfRecord(each);
  Json metadata = {{"resourceVersion", id.version.text()}};
  metadata["labels"][std::string(kInUseLabel)] = records.empty() ? Json() : Json("true");
  metadata["annotations"][kRecordsAnnotation] =
      records.empty() ? Json() : Json(apps::Dump({{"version", 2}, {"deployments", deployments}}));
  return metadata;
}

}  // namespace deployment_controller::traffic
