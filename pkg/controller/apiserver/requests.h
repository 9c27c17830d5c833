#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include "kube/client/client.h"

namespace deployment_controller::controller {

// What the requests for all kinds of objects share.

struct ApiClusterOptions {
  // A client for the reads of pods' Events, so that they do not use up the rate limit of passes.
  kube::client::Client event_client;
  // It is asked just before each write is sent. On a no, the write fails with kCancelled.
  std::function<bool(const std::string& ns)> may_write_in;
  std::stop_token stop;  // Ends every request.
};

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
