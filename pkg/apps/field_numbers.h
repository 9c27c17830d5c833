#pragma once

#include <cstdint>

// The numbers of the protobuf fields that this program reads or writes. Messages and fields have
// the names that generated.proto gives them in k8s.io/api and k8s.io/apimachinery.
namespace deployment_controller::apps::proto {

// One entry of any map, such as labels.
struct MapEntry {
  enum : uint32_t { kKey = 1, kValue = 2 };
};

// A Deployment, a ReplicaSet or a Pod.
struct Object {
  enum : uint32_t { kMetadata = 1, kSpec = 2, kStatus = 3 };
};

// The messages of k8s.io/apimachinery.

struct ObjectMeta {
  enum : uint32_t {
    kName = 1,
    kNamespace = 3,
    kUid = 5,
    kResourceVersion = 6,
    kGeneration = 7,
    kCreationTimestamp = 8,
    kDeletionTimestamp = 9,
    kLabels = 11,
    kAnnotations = 12,
    kOwnerReferences = 13,
    kManagedFields = 17,
  };
};

struct OwnerReference {
  enum : uint32_t {
    kKind = 1,
    kName = 3,
    kUid = 4,
    kApiVersion = 5,
    kController = 6,
    kBlockOwnerDeletion = 7,
  };
};

struct ManagedFieldsEntry {
  enum : uint32_t {
    kManager = 1,
    kOperation = 2,
    kTime = 4,
    kFieldsType = 6,
    kFieldsV1 = 7,
    kSubresource = 8,
  };
};

struct FieldsV1 {
  enum : uint32_t { kRaw = 1 };
};

struct LabelSelector {
  enum : uint32_t { kMatchLabels = 1, kMatchExpressions = 2 };
};

struct LabelSelectorRequirement {
  enum : uint32_t { kKey = 1, kOperator = 2, kValues = 3 };
};

struct Time {
  enum : uint32_t { kSeconds = 1 };
};

// The type is 0 for an integer and 1 for a string.
struct IntOrString {
  enum : uint32_t { kType = 1, kIntVal = 2, kStrVal = 3 };
};

struct Quantity {
  enum : uint32_t { kString = 1 };
};

// The messages of apps/v1.

struct DeploymentSpec {
  enum : uint32_t {
    kReplicas = 1,
    kSelector = 2,
    kTemplate = 3,
    kStrategy = 4,
    kMinReadySeconds = 5,
    kRevisionHistoryLimit = 6,
    kPaused = 7,
    kProgressDeadlineSeconds = 9,
  };
};

struct DeploymentStrategy {
  enum : uint32_t { kType = 1, kRollingUpdate = 2 };
};

struct RollingUpdateDeployment {
  enum : uint32_t { kMaxUnavailable = 1, kMaxSurge = 2 };
};

struct DeploymentStatus {
  enum : uint32_t {
    kObservedGeneration = 1,
    kReplicas = 2,
    kUpdatedReplicas = 3,
    kAvailableReplicas = 4,
    kUnavailableReplicas = 5,
    kConditions = 6,
    kReadyReplicas = 7,
    kCollisionCount = 8,
    kTerminatingReplicas = 9,
  };
};

struct DeploymentCondition {
  enum : uint32_t {
    kType = 1,
    kStatus = 2,
    kReason = 4,
    kMessage = 5,
    kLastUpdateTime = 6,
    kLastTransitionTime = 7,
  };
};

struct ReplicaSetSpec {
  enum : uint32_t { kReplicas = 1, kSelector = 2, kTemplate = 3, kMinReadySeconds = 4 };
};

struct ReplicaSetStatus {
  enum : uint32_t {
    kReplicas = 1,
    kFullyLabeledReplicas = 2,
    kObservedGeneration = 3,
    kReadyReplicas = 4,
    kAvailableReplicas = 5,
    kConditions = 6,
    kTerminatingReplicas = 7,
  };
};

struct ReplicaSetCondition {
  enum : uint32_t { kType = 1, kStatus = 2, kLastTransitionTime = 3, kReason = 4, kMessage = 5 };
};

// The messages of batch/v1.

struct JobStatus {
  enum : uint32_t { kConditions = 1 };
};

struct JobCondition {
  enum : uint32_t { kType = 1, kStatus = 2, kReason = 5, kMessage = 6 };
};

// The messages of core/v1 that make up a pod template.

struct PodTemplateSpec {
  enum : uint32_t { kMetadata = 1, kSpec = 2 };
};

struct PodSpec {
  enum : uint32_t {
    kVolumes = 1,
    kContainers = 2,
    kInitContainers = 20,
    kOverhead = 32,
    kEphemeralContainers = 34,
    kSchedulingGates = 38,
    kResources = 40,
  };
};

struct PodSchedulingGate {
  enum : uint32_t { kName = 1 };
};

// EphemeralContainerCommon has the same numbers.
struct Container {
  enum : uint32_t {
    kName = 1,
    kImage = 2,
    kCommand = 3,
    kArgs = 4,
    kEnv = 7,
    kResources = 8,
    kEnvFrom = 19,
    kRestartPolicy = 24
  };
};

struct EphemeralContainer {
  enum : uint32_t { kEphemeralContainerCommon = 1 };
};

struct EnvVar {
  enum : uint32_t { kName = 1, kValue = 2, kValueFrom = 3 };
};

struct EnvVarSource {
  enum : uint32_t { kResourceFieldRef = 2, kConfigMapKeyRef = 3 };
};
struct EnvFromSource {
  enum : uint32_t { kConfigMapRef = 2 };
};
// The field `optional` of ConfigMapEnvSource, of ConfigMapKeySelector, and of ConfigMapVolumeSource
// and ConfigMapProjection. All four begin with the reference.
struct ConfigMapSource {
  enum : uint32_t {
    kLocalObjectReference = 1,
    kEnvIsOptional = 2,
    kKeyIsOptional = 3,
    kFilesAreOptional = 4
  };
};
struct LocalObjectReference {
  enum : uint32_t { kName = 1 };
};

struct ResourceFieldSelector {
  enum : uint32_t { kDivisor = 3 };
};

// VolumeResourceRequirements has the same numbers.
struct ResourceRequirements {
  enum : uint32_t { kLimits = 1, kRequests = 2 };
};

struct Volume {
  enum : uint32_t { kName = 1, kVolumeSource = 2 };
};

struct VolumeSource {
  enum : uint32_t {
    kEmptyDir = 2,
    kDownwardApi = 16,
    kConfigMap = 19,
    kProjected = 26,
    kEphemeral = 29
  };
};

struct EmptyDirVolumeSource {
  enum : uint32_t { kSizeLimit = 2 };
};

// DownwardAPIProjection has the same number.
struct DownwardApiVolumeSource {
  enum : uint32_t { kItems = 1 };
};

struct DownwardApiVolumeFile {
  enum : uint32_t { kResourceFieldRef = 3 };
};

struct ProjectedVolumeSource {
  enum : uint32_t { kSources = 1 };
};

struct VolumeProjection {
  enum : uint32_t { kDownwardApi = 2, kConfigMap = 3 };
};

struct EphemeralVolumeSource {
  enum : uint32_t { kVolumeClaimTemplate = 1 };
};

struct PersistentVolumeClaimTemplate {
  enum : uint32_t { kSpec = 2 };
};

struct PersistentVolumeClaimSpec {
  enum : uint32_t { kResources = 2 };
};

// The messages of core/v1 that make up a pod's status.

struct PodStatus {
  enum : uint32_t {
    kPhase = 1,
    kConditions = 2,
    kMessage = 3,
    kReason = 4,
    kStartTime = 7,
    kContainerStatuses = 8,
    kInitContainerStatuses = 10,
  };
};

struct PodCondition {
  enum : uint32_t { kType = 1, kStatus = 2, kLastTransitionTime = 4, kReason = 5, kMessage = 6 };
};

struct ContainerStatus {
  enum : uint32_t {
    kName = 1,
    kState = 2,
    kLastState = 3,
    kReady = 4,
    kRestartCount = 5,
    kStarted = 9,
  };
};

// At most one of the three fields is set.
struct ContainerState {
  enum : uint32_t { kWaiting = 1, kRunning = 2, kTerminated = 3 };
};

struct ContainerStateWaiting {
  enum : uint32_t { kReason = 1, kMessage = 2 };
};

struct ContainerStateRunning {
  enum : uint32_t { kStartedAt = 1 };
};

struct ContainerStateTerminated {
  enum : uint32_t { kExitCode = 1, kReason = 3, kMessage = 4, kStartedAt = 5, kFinishedAt = 6 };
};

struct ConfigMap {
  enum : uint32_t { kData = 2, kBinaryData = 3, kImmutable = 4 };
};

// The messages of core/v1 that make up an Event.

struct Event {
  enum : uint32_t {
    kInvolvedObject = 2,
    kReason = 3,
    kMessage = 4,
    kLastTimestamp = 7,
    kType = 9,
    kEventTime = 10,
    kSeries = 11,
  };
};

struct EventSeries {
  enum : uint32_t { kLastObservedTime = 2 };
};

struct ObjectReference {
  enum : uint32_t { kUid = 4, kFieldPath = 7 };
};

}  // namespace deployment_controller::apps::proto
