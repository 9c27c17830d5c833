#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "controller/ports/cluster.h"
#include "controller/ports/config_store.h"
#include "controller/ports/test_runner.h"
#include "kube/cache/informer_options.h"
#include "kube/client/client.h"

namespace deployment_controller::controller {

struct ApiClusterOptions {
  // A client for the reads of pods' Events, so that they do not use up the rate limit of passes.
  kube::client::Client event_client;
  // It is asked just before each write is sent. On a no, the write fails with kCancelled.
  std::function<bool(const std::string& ns)> may_write_in;
  std::stop_token stop;  // Ends every request.
};

// The Cluster behind a real apiserver.
std::unique_ptr<Cluster> MakeApiCluster(kube::client::Client client, ApiClusterOptions options);

// The ConfigStore and the TestRunner behind a real apiserver, for the namespace of `scope` or for
// all.
std::unique_ptr<ConfigStore> MakeApiConfigStore(kube::client::Client client,
                                                ApiClusterOptions options,
                                                const kube::cache::InformerOptions& scope);
std::unique_ptr<TestRunner> MakeApiTestRunner(kube::client::Client client,
                                              ApiClusterOptions options,
                                              const kube::cache::InformerOptions& scope);

}  // namespace deployment_controller::controller
