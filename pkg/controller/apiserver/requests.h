#pragma once

#include <string>
#include "controller/apiserver/api_cluster.h"
#include "kube/client/client.h"

namespace deployment_controller::controller {

// What the requests for all kinds of objects share.

template <typename T>
kube::Result<T> DecodeReply(const kube::Result<std::string>& reply) {
  if (!reply) return reply.error();
  return T::Decode(*reply);
}

template <typename T>
kube::client::Target TargetOf(const kube::api::Identity& id, std::string subresource = {}) {
  return {T::kResource, id.ns, id.name, std::move(subresource)};
}

inline kube::client::Client GatedIn(const std::string& ns, const kube::client::Client& client,
                                    const ApiClusterOptions& options) {
  return client.WithWriteGate([&options, ns] { return options.may_write_in(ns); });
}

}  // namespace deployment_controller::controller
