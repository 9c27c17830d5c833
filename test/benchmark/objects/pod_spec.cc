#include "test/benchmark/objects/pod_spec.h"

#include <initializer_list>
#include <nlohmann/json.hpp>

namespace deployment_controller::bench {
namespace {

using nlohmann::json;

// The numbers of the fields that make a pod realistic, but that the controller never reads.
struct SpecFields : proto::PodSpec {
  enum : uint32_t {
    kRestartPolicy = 3,
    kTerminationGracePeriodSeconds = 4,
    kDnsPolicy = 6,
    kNodeName = 10,
    kSchedulerName = 19
  };
};
struct Container : proto::Container {
  enum : uint32_t {
    kVolumeMounts = 9,
    kLivenessProbe = 10,
    kReadinessProbe = 11,
    kTerminationMessagePath = 13,
    kImagePullPolicy = 14,
    kSecurityContext = 15,
    kTerminationMessagePolicy = 20
  };
};
struct Probe {
  enum : uint32_t {
    kHandler = 1,
    kTimeoutSeconds = 3,
    kPeriodSeconds = 4,
    kSuccessThreshold = 5,
    kFailureThreshold = 6
  };
};
struct ProbeHandler {
  enum : uint32_t { kHttpGet = 2 };
};
struct HttpGetAction {
  enum : uint32_t { kPath = 1, kPort = 2, kScheme = 4 };
};
struct VolumeMount {
  enum : uint32_t { kName = 1, kMountPath = 3 };
};
struct SecurityContext {
  enum : uint32_t { kReadOnlyRootFilesystem = 6, kAllowPrivilegeEscalation = 7 };
};
struct PodStatus : proto::PodStatus {
  enum : uint32_t { kHostIp = 5, kPodIp = 6, kStartTime = 7, kQosClass = 9 };
};
struct ContainerStatus : proto::ContainerStatus {
  enum : uint32_t { kImage = 6, kImageId = 7, kContainerId = 8 };
};

constexpr std::string_view kSidecar = "log-shipper";
constexpr std::string_view kSidecarImage = "registry.example/platform/log-shipper:3.2.1";
constexpr std::string_view kSettings[] = {
    "DATABASE_URL", "CACHE_URL",  "QUEUE_URL",    "TRACING_URL", "FEATURE_FLAGS_URL",
    "IDENTITY_URL", "SEARCH_URL", "PAYMENTS_URL", "ASSETS_URL",  "METRICS_URL"};
constexpr std::string_view kVolumes[] = {"cache", "logs"};
constexpr std::string_view kPodConditions[] = {"PodReadyToStartContainers", "Initialized", "Ready",
                                               "ContainersReady", "PodScheduled"};

Message HttpProbe(std::string_view path) {
  const Message get =
      Message()
          .Add(HttpGetAction::kPath, path)
          .Add(HttpGetAction::kPort, Message().Add(proto::IntOrString::kIntVal, 8080))
          .Add(HttpGetAction::kScheme, "HTTP");
  return Message()
      .Add(Probe::kHandler, Message().Add(ProbeHandler::kHttpGet, get))
      .Add(Probe::kTimeoutSeconds, 1)
      .Add(Probe::kPeriodSeconds, 10)
      .Add(Probe::kSuccessThreshold, 1)
      .Add(Probe::kFailureThreshold, 3);
}

Message Resources() {
  using Fields = proto::ResourceRequirements;
  const auto quantity = [](std::string_view text) {
    return Message().Add(proto::Quantity::kString, text);
  };
  return Message()
      .Put(Fields::kLimits, "memory", quantity("512Mi"))
      .Put(Fields::kRequests, "cpu", quantity("250m"))
      .Put(Fields::kRequests, "memory", quantity("256Mi"));
}

// The fields that both containers share: everything except the name and the image.
Message ContainerSettings() {
  Message settings;
  settings.Add(Container::kArgs, "--listen=:8080").Add(Container::kArgs, "--log-format=json");
  for (const std::string_view name : kSettings) {
    settings.Add(Container::kEnv, Message()
                                      .Add(proto::EnvVar::kName, name)
                                      .Add(proto::EnvVar::kValue, "https://backend.example:8443"));
  }
  settings.Add(Container::kResources, Resources());
  for (const std::string_view name : kVolumes) {
    settings.Add(Container::kVolumeMounts,
                 Message()
                     .Add(VolumeMount::kName, name)
                     .Add(VolumeMount::kMountPath, "/var/" + std::string(name)));
  }
  const Message security = Message()
                               .Add(SecurityContext::kReadOnlyRootFilesystem, true)
                               .Add(SecurityContext::kAllowPrivilegeEscalation, true);
  return settings.Add(Container::kLivenessProbe, HttpProbe("/livez"))
      .Add(Container::kReadinessProbe, HttpProbe("/readyz"))
      .Add(Container::kTerminationMessagePath, "/dev/termination-log")
      .Add(Container::kImagePullPolicy, "IfNotPresent")
      .Add(Container::kSecurityContext, security)
      .Add(Container::kTerminationMessagePolicy, "File");
}

Message ContainerSpec(std::string_view name, std::string_view image) {
  static const Message settings = ContainerSettings();
  return Message().Add(Container::kName, name).Add(Container::kImage, image).Merge(settings);
}

Message RunningContainer(std::string_view name, std::string_view image, const Message& started) {
  const std::string digest(64, 'c');
  const Message running = Message().Add(proto::ContainerStateRunning::kStartedAt, started);
  return Message()
      .Add(ContainerStatus::kName, name)
      .Add(ContainerStatus::kState, Message().Add(proto::ContainerState::kRunning, running))
      .Add(ContainerStatus::kReady, true)
      .Add(ContainerStatus::kImage, image)
      .Add(ContainerStatus::kImageId, std::string(image) + "@sha256:" + digest)
      .Add(ContainerStatus::kContainerId, "containerd://" + digest)
      .Add(ContainerStatus::kStarted, true);
}

// A set of fields in the notation of managedFields. `leaves` names the fields that have no parts,
// and `branches` maps each other field's name to the set of its parts.
json FieldSet(std::initializer_list<std::string_view> leaves,
              const json& branches = json::object()) {
  json set = {{".", json::object()}};
  for (const std::string_view leaf : leaves) set["f:" + std::string(leaf)] = json::object();
  for (const auto& [name, parts] : branches.items()) set["f:" + name] = parts;
  return set;
}

// The set for a list that has one item for each of `values`. The field `key` tells the items apart,
// and each item has the fields `item`.
template <typename Values>
json KeyedList(const std::string& key, const Values& values, const json& item) {
  json set = FieldSet({});
  for (const std::string_view value : values) set["k:" + json{{key, value}}.dump()] = item;
  return set;
}

json ContainerFields() {
  const json probe =
      FieldSet({"failureThreshold", "periodSeconds", "successThreshold", "timeoutSeconds"},
               {{"httpGet", FieldSet({"path", "port", "scheme"})}});
  const json resources = {{"limits", FieldSet({"memory"})},
                          {"requests", FieldSet({"cpu", "memory"})}};
  return FieldSet(
      {"args", "image", "imagePullPolicy", "name", "terminationMessagePath",
       "terminationMessagePolicy"},
      {{"env", KeyedList("name", kSettings, FieldSet({"name", "value"}))},
       {"livenessProbe", probe},
       {"readinessProbe", probe},
       {"resources", FieldSet({}, resources)},
       {"securityContext", FieldSet({"readOnlyRootFilesystem", "runAsNonRoot"})},
       {"volumeMounts", KeyedList("mountPath", kVolumes, FieldSet({"mountPath", "name"}))}});
}

}  // namespace

std::string ImageOfRevision(int revision) {
  return "registry.example/shop/storefront:1." + std::to_string(revision) + ".0";
}

Message PodSpec(int revision, const std::vector<std::string>& config_maps) {
  const Message empty_dir = Message().Add(proto::VolumeSource::kEmptyDir, Message());
  Message spec;
  for (const std::string_view name : kVolumes) {
    spec.Add(
        SpecFields::kVolumes,
        Message().Add(proto::Volume::kName, name).Add(proto::Volume::kVolumeSource, empty_dir));
  }
  for (size_t index = 0; index < config_maps.size(); ++index) {
    const Message reference = Message().Add(proto::LocalObjectReference::kName, config_maps[index]);
    const Message source =
        Message().Add(proto::VolumeSource::kConfigMap,
                      Message().Add(proto::ConfigMapSource::kLocalObjectReference, reference));
    spec.Add(SpecFields::kVolumes, Message()
                                       .Add(proto::Volume::kName, "config-" + std::to_string(index))
                                       .Add(proto::Volume::kVolumeSource, source));
  }
  return spec.Add(SpecFields::kContainers, ContainerSpec(kMainContainer, ImageOfRevision(revision)))
      .Add(SpecFields::kContainers, ContainerSpec(kSidecar, kSidecarImage))
      .Add(SpecFields::kRestartPolicy, "Always")
      .Add(SpecFields::kTerminationGracePeriodSeconds, 1)
      .Add(SpecFields::kDnsPolicy, "ClusterFirst")
      .Add(SpecFields::kSchedulerName, "default-scheduler");
}

Message ScheduledPodSpec(int revision) {
  return PodSpec(revision).Add(SpecFields::kNodeName, "node");
}

Message RunningStatus(int revision, const Message& started, std::string_view message) {
  using Condition = proto::PodCondition;
  Message status;
  status.Add(PodStatus::kPhase, "Running");
  for (const std::string_view type : kPodConditions) {
    status.Add(PodStatus::kConditions, Message()
                                           .Add(Condition::kType, type)
                                           .Add(Condition::kStatus, "True")
                                           .Add(Condition::kLastTransitionTime, started));
  }
  return status.Add(PodStatus::kMessage, message)
      .Add(PodStatus::kHostIp, "192.0.2.1")
      .Add(PodStatus::kPodIp, "192.0.2.2")
      .Add(PodStatus::kStartTime, started)
      .Add(PodStatus::kContainerStatuses,
           RunningContainer(kMainContainer, ImageOfRevision(revision), started))
      .Add(PodStatus::kContainerStatuses, RunningContainer(kSidecar, kSidecarImage, started))
      .Add(PodStatus::kQosClass, "Burstable");
}

const std::string& PodSpecFields() {
  constexpr std::string_view kContainers[] = {kMainContainer, kSidecar};
  static const std::string fields =
      FieldSet({"dnsPolicy", "restartPolicy", "schedulerName", "securityContext",
                "terminationGracePeriodSeconds"},
               {{"containers", KeyedList("name", kContainers, ContainerFields())},
                {"volumes", KeyedList("name", kVolumes, FieldSet({"emptyDir", "name"}))}})
          .dump();
  return fields;
}

const std::string& RunningStatusFields() {
  static const std::string fields =
      FieldSet({"containerStatuses", "hostIP", "hostIPs", "phase", "podIP", "podIPs", "startTime"},
               {{"conditions",
                 KeyedList("type", kPodConditions,
                           FieldSet({"lastProbeTime", "lastTransitionTime", "status", "type"}))}})
          .dump();
  return fields;
}

}  // namespace deployment_controller::bench
