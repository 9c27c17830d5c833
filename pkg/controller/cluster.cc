#include "controller/cluster.h"

namespace deployment_controller::controller {

kube::Result<StoredReplicaSet> StoredReplicaSet::Decode(std::string_view bytes) {
  kube::Result<apps::ReplicaSet> decoded = apps::ReplicaSet::Decode(bytes);
  if (!decoded) return decoded.error();
  return StoredReplicaSet{std::move(*decoded), std::string(apps::TemplateOf(bytes))};
}

}  // namespace deployment_controller::controller
