#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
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

// The client of a port, with the options and the write gate that each of its requests needs.
//
// Thread-safe.
class Requests {
 public:
  Requests(kube::client::Client client, const ApiClusterOptions& options)
      : client_(std::move(client)),
        may_write_in_(options.may_write_in),
        call_{.stop = options.stop, .retry_429_for = {}} {}

  // It is only for lists and watches, since it lacks the gate.
  const kube::client::Client& reader() const { return client_; }
  const std::stop_token& stop() const { return call_.stop; }

  kube::Result<std::string> Get(const kube::client::Target& target) const {
    return client_.Get(target, call_);
  }
  kube::Result<std::string> Create(const kube::client::Target& target,
                                   std::string_view object) const {
    return WriterIn(target.ns).Create(target, object, call_);
  }
  kube::Result<std::string> Patch(const kube::client::Target& target, kube::client::PatchType type,
                                  std::string_view patch) const {
    return WriterIn(target.ns).Patch(target, type, patch, call_);
  }
  kube::Result<void> Delete(const kube::client::Target& target,
                            const kube::client::DeleteOptions& how) const {
    return WriterIn(target.ns).Delete(target, how, call_);
  }

 private:
  kube::client::Client WriterIn(const std::string& ns) const {
    return client_.WithWriteGate([this, ns] { return may_write_in_(ns); });
  }

  const kube::client::Client client_;
  const std::function<bool(const std::string& ns)> may_write_in_;
  // A worker must not sleep through a 429. The retry policy obeys the server's Retry-After.
  const kube::client::CallOptions call_;
};

}  // namespace deployment_controller::controller
