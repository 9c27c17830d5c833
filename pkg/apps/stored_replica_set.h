#pragma once

#include <string>
#include <string_view>

#include "apps/replica_set.h"
#include "kube/util/result.h"

namespace deployment_controller::apps {

// A ReplicaSet as the server returned it, with the template that the cache leaves out.
struct StoredReplicaSet {
  static kube::Result<StoredReplicaSet> Decode(std::string_view bytes);

  ReplicaSet object;
  std::string pod_template;
};

}  // namespace deployment_controller::apps
