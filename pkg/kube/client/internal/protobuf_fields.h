#pragma once

#include <cstdint>

// The numbers of the protobuf fields that the client reads or writes. They come from the
// generated.proto files of k8s.io/apimachinery.
namespace kube::client::internal {

// The envelope around every object, which Kubernetes calls runtime.Unknown.
struct EnvelopeField {
  enum : uint32_t { kTypeMeta = 1, kRaw = 2 };
};

struct TypeMetaField {
  enum : uint32_t { kApiVersion = 1, kKind = 2 };
};

// Any object, such as a Pod.
struct ObjectField {
  enum : uint32_t { kMetadata = 1 };
};

struct ObjectMetaField {
  enum : uint32_t { kResourceVersion = 6 };
};

// Any list, such as a PodList.
struct ListField {
  enum : uint32_t { kMetadata = 1, kItems = 2 };
};

struct ListMetaField {
  enum : uint32_t { kResourceVersion = 2, kContinue = 3 };
};

// An event's object is a RawExtension, which holds the object in its envelope.
struct WatchEventField {
  enum : uint32_t { kType = 1, kObject = 2 };
};

struct RawExtensionField {
  enum : uint32_t { kRaw = 1 };
};

struct StatusField {
  enum : uint32_t { kMessage = 3, kReason = 4, kDetails = 5, kCode = 6 };
};

struct StatusDetailsField {
  enum : uint32_t { kCauses = 4, kRetryAfterSeconds = 5 };
};

struct StatusCauseField {
  enum : uint32_t { kReason = 1 };
};

}  // namespace kube::client::internal
