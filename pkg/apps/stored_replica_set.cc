#include "apps/stored_replica_set.h"

namespace deployment_controller::apps {

kube::Result<StoredReplicaSet> StoredReplicaSet::Decode(std::string_view bytes) {
  kube::Result<ReplicaSet> decoded = ReplicaSet::Decode(bytes);
  if (!decoded) return decoded.error();
  return StoredReplicaSet{std::move(*decoded), std::string(TemplateOf(bytes))};
}

}  // namespace deployment_controller::apps
