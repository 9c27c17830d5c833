#include "test/benchmark/objects/pod_spec.h"

#include <initializer_list>

namespace deployment_controller::bench {
namespace {

constexpr std::string_view kSidecar = "log-shipper";
constexpr std::string_view kSidecarImage = "registry.example/platform/log-shipper:3.2.1";
constexpr std::string_view kSettings[] = {
    "DATABASE_URL", "CACHE_URL",  "QUEUE_URL",    "TRACING_URL", "FEATURE_FLAGS_URL",
    "IDENTITY_URL", "SEARCH_URL", "PAYMENTS_URL", "ASSETS_URL",  "METRICS_URL"};
constexpr std::string_view kVolumes[] = {"cache", "logs"};
constexpr std::string_view kPodConditions[] = {"PodReadyToStartContainers", "Initialized", "Ready",
                                               "ContainersReady", "PodScheduled"};

Message Probe(std::string_view path) {
  const Message get = Message().Add(1, path).Add(2, Message().Add(2, 8080)).Add(4, "HTTP");
  return Message().Add(1, Message().Add(2, get)).Add(3, 1).Add(4, 10).Add(5, 1).Add(6, 3);
}

Message Resources() {
  const auto quantity = [](std::string_view text) { return Message().Add(1, text); };
  return Message()
      .Put(1, "memory", quantity("512Mi"))
      .Put(2, "cpu", quantity("250m"))
      .Put(2, "memory", quantity("256Mi"));
}

// All of a container but its name and image.
Message ContainerSettings() {
  Message settings;
  settings.Add(4, "--listen=:8080").Add(4, "--log-format=json");
  for (const std::string_view name : kSettings)
    settings.Put(7, name, "https://backend.example:8443");
  settings.Add(8, Resources());
  for (const std::string_view name : kVolumes) {
    settings.Add(9, Message().Add(1, name).Add(3, "/var/" + std::string(name)));
  }
  return settings.Add(10, Probe("/livez"))
      .Add(11, Probe("/readyz"))
      .Add(13, "/dev/termination-log")
      .Add(14, "IfNotPresent")
      .Add(15, Message().Add(6, true).Add(7, true))
      .Add(20, "File");
}

Message RunningContainer(std::string_view name, std::string_view image, const Message& started) {
  const std::string digest(64, 'c');
  return Message()
      .Add(1, name)
      .Add(2, Message().Add(2, Message().Add(1, started)))
      .Add(4, true)
      .Add(6, image)
      .Add(7, std::string(image) + "@sha256:" + digest)
      .Add(8, "containerd://" + digest)
      .Add(9, true);
}

// A set of fields in managedFields' notation: `leaves` by name, and then `branches` as they are.
std::string FieldSet(std::initializer_list<std::string_view> leaves,
                     const std::string& branches = {}) {
  std::string set = R"({".":{})";
  for (const std::string_view leaf : leaves) set.append(",\"f:").append(leaf).append("\":{}");
  return set + branches + '}';
}

std::string Branch(std::string_view field, const std::string& set) {
  return ",\"f:" + std::string(field) + "\":" + set;
}

// A list whose items, told apart by `key`, all have the fields `set`.
template <typename Values>
std::string KeyedList(std::string_view key, const Values& values, const std::string& set) {
  std::string items;
  for (const std::string_view value : values) {
    items.append(R"(,"k:{\")").append(key).append(R"(\":\")").append(value);
    items.append(R"(\"}":)").append(set);
  }
  return FieldSet({}, items);
}

std::string ContainerFields() {
  const std::string probe =
      FieldSet({"failureThreshold", "periodSeconds", "successThreshold", "timeoutSeconds"},
               Branch("httpGet", FieldSet({"path", "port", "scheme"})));
  const std::string resources =
      Branch("limits", FieldSet({"memory"})) + Branch("requests", FieldSet({"cpu", "memory"}));
  return FieldSet(
      {"args", "image", "imagePullPolicy", "name", "terminationMessagePath",
       "terminationMessagePolicy"},
      Branch("env", KeyedList("name", kSettings, FieldSet({"name", "value"}))) +
          Branch("livenessProbe", probe) + Branch("readinessProbe", probe) +
          Branch("resources", FieldSet({}, resources)) +
          Branch("securityContext", FieldSet({"readOnlyRootFilesystem", "runAsNonRoot"})) +
          Branch("volumeMounts",
                 KeyedList("mountPath", kVolumes, FieldSet({"mountPath", "name"}))));
}

}  // namespace

std::string ImageOfRevision(int revision) {
  return "registry.example/shop/storefront:1." + std::to_string(revision) + ".0";
}

Message PodSpec(int revision) {
  static const Message settings = ContainerSettings();
  Message spec;
  for (const std::string_view name : kVolumes) spec.Put(1, name, Message().Add(2, Message()));
  return spec
      .Add(2, Message().Add(1, kMainContainer).Add(2, ImageOfRevision(revision)).Merge(settings))
      .Add(2, Message().Add(1, kSidecar).Add(2, kSidecarImage).Merge(settings))
      .Add(3, "Always")
      .Add(4, 1)  // terminationGracePeriodSeconds
      .Add(6, "ClusterFirst")
      .Add(19, "default-scheduler");
}

Message RunningStatus(int revision, const Message& started, std::string_view message) {
  Message status;
  status.Add(1, "Running");
  for (const std::string_view type : kPodConditions) {
    status.Add(2, Message().Add(1, type).Add(2, "True").Add(4, started));
  }
  return status.Add(3, message)
      .Add(5, "192.0.2.1")
      .Add(6, "192.0.2.2")
      .Add(7, started)
      .Add(8, RunningContainer(kMainContainer, ImageOfRevision(revision), started))
      .Add(8, RunningContainer(kSidecar, kSidecarImage, started))
      .Add(9, "Burstable");
}

const std::string& PodSpecFields() {
  constexpr std::string_view kContainers[] = {kMainContainer, kSidecar};
  static const std::string fields =
      FieldSet({"dnsPolicy", "restartPolicy", "schedulerName", "securityContext",
                "terminationGracePeriodSeconds"},
               Branch("containers", KeyedList("name", kContainers, ContainerFields())) +
                   Branch("volumes", KeyedList("name", kVolumes, FieldSet({"emptyDir", "name"}))));
  return fields;
}

const std::string& RunningStatusFields() {
  static const std::string fields = FieldSet(
      {"containerStatuses", "hostIP", "hostIPs", "phase", "podIP", "podIPs", "startTime"},
      Branch("conditions",
             KeyedList("type", kPodConditions,
                       FieldSet({"lastProbeTime", "lastTransitionTime", "status", "type"}))));
  return fields;
}

}  // namespace deployment_controller::bench
