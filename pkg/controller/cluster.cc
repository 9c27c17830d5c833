#include "controller/cluster.h"

namespace kube::controller {

Result<StoredReplicaSet> StoredReplicaSet::Decode(std::string_view bytes) {
  Result<apps::ReplicaSet> decoded = apps::ReplicaSet::Decode(bytes);
  if (!decoded) return decoded.error();
  return StoredReplicaSet{std::move(*decoded), std::string(apps::TemplateOf(bytes))};
}

}  // namespace kube::controller
