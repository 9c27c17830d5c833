#include "traffic/json_fields.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "apps/field_manager.h"
#include "apps/meta.h"
#include "kube/api/object_names.h"

namespace deployment_controller::traffic {
namespace {

// Its value is "DEPLOYMENT/REPLICASET/HASH/ORIGINAL".
constexpr const char* kCopyAnnotation = "deployment-controller.io/copy";

}  // namespace

const Json& Member(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found != object.end() ? *found : none;
}

const Json& Items(const Json& object, const char* key) {
  static const Json empty = Json::array();
  const Json& value = Member(object, key);
  return value.is_array() ? value : empty;
}

std::string Text(const Json& object, const char* key, const std::string& otherwise) {
  const Json& value = Member(object, key);
  return value.is_string() ? value.get<std::string>() : otherwise;
}

int64_t Number(const Json& object, const char* key, int64_t most) {
  const Json& value = Member(object, key);
  return value.is_number_integer() ? std::clamp<int64_t>(value.get<int64_t>(), 0, most) : 0;
}

std::optional<int32_t> Weight(const Json& value) {
  if (!value.is_number_integer()) return std::nullopt;
  return static_cast<int32_t>(std::clamp<int64_t>(value.get<int64_t>(), 0, 1'000'000));
}

apps::StringMap StringsOf(const Json& object) {
  std::vector<apps::StringMap::Entry> entries;
  if (!object.is_object()) return {};
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (value.is_string() && key != apps::kLastAppliedAnnotation)
      entries.emplace_back(key, value.get_ref<const std::string&>());
  }
  return apps::StringMap(std::move(entries));
}

Json JsonOf(const apps::StringMap& strings) {
  Json object = Json::object();
  for (const auto& [key, value] : strings.Entries()) object[std::string(key)] = value;
  return object;
}

Json JsonOfTarget(std::string_view target) {
  constexpr size_t kLongestPortName = 15;
  if (std::ranges::none_of(target, absl::ascii_islower)) {
    int64_t number = 0;
    const bool is_port =
        absl::SimpleAtoi(std::string(target), &number) && number > 0 && number <= kHighestPort;
    return is_port ? Json(number) : Json();
  }
  const bool is_name = target.size() <= kLongestPortName && kube::api::IsDnsLabel(target) &&
                       target.find("--") == std::string_view::npos;
  return is_name ? Json(target) : Json();
}

Json ParseWithoutDepths(std::string_view text) {
  constexpr int kDeepest = 100;
  return Json::parse(
      text, [](int depth, Json::parse_event_t, Json&) { return depth <= kDeepest; },
      /*allow_exceptions=*/false);
}

kube::Result<Json> ParseObject(std::string_view text, kube::api::Identity& id) {
  Json json = ParseWithoutDepths(text);
  if (json.is_discarded()) return kube::Error{kube::ErrorCode::kMalformed, "the reply is not JSON"};
  const Json& metadata = Member(json, "metadata");
  id = {Text(metadata, "namespace"), Text(metadata, "name"), kube::api::Uid(Text(metadata, "uid")),
        kube::api::ResourceVersion(Text(metadata, "resourceVersion"))};
  if (id.name.empty()) return kube::Error{kube::ErrorCode::kMalformed, "an object has no name"};
  return json;
}

bool IsLocalService(const Json& reference, const std::string& ns) {
  const std::string group = Text(reference, "group");
  return reference.is_object() && (group.empty() || group == "core") &&
         Text(reference, "kind", "Service") == "Service" && Text(reference, "namespace", ns) == ns;
}

bool IsBorrowed(const Json& metadata) {
  return std::ranges::any_of(Items(metadata, "managedFields"), [](const Json& entry) {
    return Text(entry, "manager") == apps::kFieldManager &&
           Member(entry, "fieldsV1").contains("f:spec");
  });
}

Json ManagersWithoutUs(const Json& metadata) {
  Json others = Json::array();
  for (const Json& entry : Items(metadata, "managedFields")) {
    if (Text(entry, "manager") != apps::kFieldManager) others.push_back(entry);
  }
  if (others.empty()) others.push_back(Json::object());  // An empty list would change nothing.
  return others;
}

std::optional<CopyMark> MarkIn(const Json& metadata) {
  const std::string text = Text(Member(metadata, "annotations"), kCopyAnnotation);
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 3));
  if (parts.size() != 4 || !std::ranges::all_of(parts, kube::api::IsDnsSubdomain))
    return std::nullopt;
  return CopyMark{parts[0], {parts[1], parts[2]}, parts[3]};
}

Json MetadataOfCopy(const std::string& name, const CopyMark& mark, const kube::api::Uid& owner,
                    const kube::api::Identity* existing) {
  Json metadata = {{"name", name}};
  metadata["labels"][std::string(kInUseLabel)] = "true";
  metadata["annotations"][kCopyAnnotation] = mark.deployment + '/' + mark.version.replica_set +
                                             '/' + mark.version.hash + '/' + mark.original;
  if (existing != nullptr) {
    metadata["resourceVersion"] = existing->version.text();
  } else {
    metadata["ownerReferences"].push_back({{"apiVersion", "apps/v1"},
                                           {"kind", "ReplicaSet"},
                                           {"name", mark.version.replica_set},
                                           {"uid", owner.ToString()},
                                           {"controller", true}});
  }
  return metadata;
}

}  // namespace deployment_controller::traffic
