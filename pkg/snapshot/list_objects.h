#pragma once

#include <string_view>
#include <vector>

#include <string>
#include "kube/client/client.h"

namespace deployment_controller::snapshot {

// For messages, such as "list pods in all namespaces".
inline std::string ListAction(const kube::client::Target& target) {
  return "list " + std::string(target.resource.plural) + " in " +
         (target.ns.empty() ? "all namespaces" : target.ns);
}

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

// Reads one object from the server.
template <typename T>
kube::Result<T> GetObject(const kube::client::Client& client, const kube::client::Target& target,
                          const kube::client::CallOptions& options) {
  const kube::Result<std::string> bytes = client.Get(target, options);
  return bytes ? T::Decode(*bytes) : bytes.error();
}

}  // namespace deployment_controller::snapshot
