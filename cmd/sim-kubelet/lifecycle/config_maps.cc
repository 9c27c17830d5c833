#include "config_maps.h"

#include <algorithm>
#include <sstream>
#include <string_view>

#include "container.h"
#include "members.h"
#include "restart_policy.h"

namespace deployment_controller::lifecycle {
namespace {

using nlohmann::json;

constexpr std::string_view kIdScheme = "simulated://";

// Every pod mounts this one. Reading it would cost a request for each pod, and tell nothing.
constexpr std::string_view kRootCa = "kube-root-ca.crt";

// These describe what a program does. Its settings cannot make a pull or a sandbox fail.
constexpr std::string_view kWordsOfPrograms[] = {"crash-loop",      "late-crash", "liveness-error",
                                                 "readiness-error", "slow-start", "http-errors",
                                                 "http-slow"};

struct Content {
  bool named = false;  // The spec names a ConfigMap, whether or not that exists.
  std::string words;   // Those in the values that choose a behaviour, each followed by a comma.
  // What a kubelet says of the first ConfigMap or key that is missing and not optional, or empty.
  std::string missing;
};

void AddWordsIn(const std::string& value, std::string& words) {
  constexpr int kNoNumber = -1;
  for (const std::string_view word : kWordsOfPrograms) {
    const std::optional<int> number = NumberAfter(value, word, kNoNumber);
    if (!number) continue;
    const std::string found =
        std::string(word) + (*number == kNoNumber ? "" : '-' + std::to_string(*number)) + ',';
    if (words.find(found) == std::string::npos) words += found;
  }
}

// Adds what `reference` names. `items` selects keys, as in a volume, and no items select them all.
// `complain` turns what is missing into a kubelet's text. It gets an empty key for the ConfigMap.
void Follow(const json& reference, const json& items, const ConfigMapReader& read,
            const std::function<std::string(const std::string& key)>& complain, Content& content) {
  const std::string name = Text(reference, "name");
  if (name.empty() || name == kRootCa) return;
  content.named = true;
  const auto miss = [&](const std::string& key) {
    if (content.missing.empty() && Member(reference, "optional") != true) {
      content.missing = complain(key);
    }
  };

  const json config_map = read(name);
  if (config_map.is_null()) return miss("");
  const json& data = Member(config_map, "data");
  if (items.empty()) {
    for (const json& value : data) AddWordsIn(value.get<std::string>(), content.words);
  }
  for (const json& item : items) {
    const std::string key = Text(item, "key");
    if (!data.contains(key) && !Member(config_map, "binaryData").contains(key)) miss(key);
    AddWordsIn(Text(data, key.c_str()), content.words);
  }
}

std::string NotFound(const json& reference) {
  return "configmap \"" + Text(reference, "name") + "\" not found";
}

// Every container sees all volumes of its pod, whether or not it mounts them.
Content ContentOfVolumes(const json& pod, const ConfigMapReader& read) {
  Content content;
  for (const json& volume : Member(Member(pod, "spec"), "volumes")) {
    const auto follow = [&](const json& source) {
      const json& reference = Member(source, "configMap");
      const auto complain = [&](const std::string& key) {
        return "MountVolume.SetUp failed for volume \"" + Text(volume, "name") + "\" : " +
               (key.empty() ? NotFound(reference)
                            : "configmap references non-existent config key: " + key);
      };
      Follow(reference, Member(reference, "items"), read, complain, content);
    };
    follow(volume);
    std::ranges::for_each(Member(Member(volume, "projected"), "sources"), follow);
  }
  return content;
}

Content ContentOfEnvironment(const json& pod, const json& container, const ConfigMapReader& read) {
  Content content;
  const auto follow = [&](const json& reference, const json& items) {
    const auto complain = [&](const std::string& key) {
      if (key.empty()) return NotFound(reference);
      return "couldn't find key " + key + " in ConfigMap " +
             Text(Member(pod, "metadata"), "namespace") + '/' + Text(reference, "name");
    };
    Follow(reference, items, read, complain, content);
  };
  for (const json& source : Member(container, "envFrom")) {
    follow(Member(source, "configMapRef"), json::array());
  }
  for (const json& variable : Member(container, "env")) {
    const json& reference = Member(Member(variable, "valueFrom"), "configMapKeyRef");
    follow(reference, json::array({reference}));
  }
  return content;
}

}  // namespace

std::string Reading::ToContainerId() const {
  return std::string(kIdScheme) + std::to_string(since.time_since_epoch().count()) + '/' +
         std::to_string(earlier_restarts) + '/' + words;
}

const json& StatusOf(const json& pod, const json& container) {
  static const json none;
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const json& status : Member(Member(pod, "status"), list)) {
      if (Member(status, "name") == Member(container, "name")) return status;
    }
  }
  return none;
}

std::optional<Reading> ReadingIn(const json& container_status) {
  const std::string id = Text(container_status, "containerID");
  if (!id.starts_with(kIdScheme)) return std::nullopt;

  std::istringstream fields(id.substr(kIdScheme.size()));
  Reading reading;
  int64_t since = 0;
  char slash = 0;
  if (!(fields >> since >> slash >> reading.earlier_restarts >> slash)) return std::nullopt;
  fields >> reading.words;
  reading.since = kube::api::Timestamp(seconds(since));
  return reading;
}

std::string WordsOf(const json& container, const std::optional<Reading>& reading) {
  return Text(container, "image") + ',' + (reading ? reading->words : "");
}

Settings SettingsOf(const json& pod, const json& container, const ConfigMapReader& read,
                    kube::api::Timestamp now) {
  const json& status = StatusOf(pod, container);
  const std::optional<Reading> last = ReadingIn(status);
  Reading next{.since = now};
  if (last) {
    const Behaviour behaviour =
        ParseBehaviour(WordsOf(container, last), RestartPolicyOf(pod, container));
    const ContainerState state = StateAt(behaviour, now - last->since);
    next = {.since = last->since + state.started - kCreateTime,
            .earlier_restarts = last->earlier_restarts + state.restarts};
    if (next.earlier_restarts <= status.value("restartCount", 0)) return {last};
  }

  const Content volumes = ContentOfVolumes(pod, read);
  const Content environment = ContentOfEnvironment(pod, container, read);
  if (!volumes.named && !environment.named) return {};
  if (!environment.missing.empty()) return {last, environment.missing};
  next.words = volumes.words + environment.words;
  // A volume that is mounted keeps its files when its ConfigMap is deleted.
  if (last && (!volumes.missing.empty() || next.words == last->words)) return {last};
  return {next};
}

std::string MissingVolume(const json& pod, const ConfigMapReader& read) {
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const json& status : Member(Member(pod, "status"), list)) {
      if (ReadingIn(status)) return "";
    }
  }
  return ContentOfVolumes(pod, read).missing;
}

}  // namespace deployment_controller::lifecycle
