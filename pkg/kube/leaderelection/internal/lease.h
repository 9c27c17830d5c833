#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace kube::leaderelection::internal {

inline constexpr api::Resource kLeases{"coordination.k8s.io", "v1", "leases", "Lease"};

// The fields of a Lease's spec that the election uses. Times stay text: they are only compared for
// equality, never with a clock.
struct Record {
  std::string holder;
  int32_t duration_seconds = 0;
  std::string acquire_time;
  std::string renew_time;
  int32_t transitions = 0;

  bool operator==(const Record&) const = default;
};

struct Lease {
  Record record;
  std::string json;  // The whole object, as the server sent it.
};

Result<Lease> DecodeLease(std::string text);

// A Lease that does not exist yet.
std::string EncodeNewLease(const std::string& name, const Record& record);

// Encodes `lease` with another record. Its resourceVersion, and the fields that we do not know, are
// kept.
std::string EncodeUpdatedLease(const Lease& lease, const Record& record);

}  // namespace kube::leaderelection::internal
