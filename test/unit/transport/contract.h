#pragma once

#include <gtest/gtest.h>

#include "kube/client/internal/transport.h"
#include "test/support/scripted/outcome.h"
#include "test/support/scripted/scripted_server.h"

namespace kube::client::internal {

using test::Always;
using test::FailsWith;
using test::Peer;
using test::ScriptedServer;
using test::SeenRequest;
using test::Succeeds;

struct Implementation {
  std::string name;
  TransportFactory* make;
};

inline void PrintTo(const Implementation& implementation, std::ostream* out) {
  *out << implementation.name;
}

struct WholeReply {
  ResponseHead head;
  std::string body;
};

// Every test of this fixture runs against each transport.
class TransportContract : public testing::TestWithParam<Implementation> {
 protected:
  // Trusts the cluster's authority, unless `config` says whom to trust.
  static Result<std::shared_ptr<Transport>> TryOpen(Config config);
  static std::shared_ptr<Transport> Open(const Config& config) { return *TryOpen(config); }
  static std::shared_ptr<Transport> Open(const ScriptedServer& server) {
    return Open(Config{.server = server.Url()});
  }

  static Result<WholeReply> Fetch(Transport& transport, const HttpRequest& request = {.path = "/"});

  // A receiver that takes any head.
  static Receiver OnBody(std::function<Result<void>(std::string_view)> on_body) {
    return {[](const ResponseHead&) { return Result<void>(); }, std::move(on_body)};
  }
};

}  // namespace kube::client::internal
