#pragma once

#include <string_view>
#include <vector>

#include "kube/client/client.h"

namespace deployment_controller::snapshot {

// Lists from the server, without a cache. The list fails if T::Decode refuses any item.
template <typename T>
kube::Result<std::vector<T>> ListObjects(const kube::client::Client& client,
                                         const kube::client::Target& target,
                                         const kube::client::ListOptions& options) {
  std::vector<T> objects;
  const auto listed =
      client.List(target, options, [&](std::string_view bytes) -> kube::Result<void> {
        kube::Result<T> object = T::Decode(bytes);
        if (!object) return object.error();
        objects.push_back(std::move(*object));
        return {};
      });
  if (!listed) return listed.error();
  return objects;
}

}  // namespace deployment_controller::snapshot
