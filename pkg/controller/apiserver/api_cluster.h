#pragma once

#include <memory>

#include "controller/apiserver/requests.h"
#include "controller/ports/cluster.h"
#include "controller/ports/config_store.h"
#include "controller/ports/test_runner.h"
#include "kube/cache/informer_options.h"
#include "kube/client/client.h"

namespace deployment_controller::controller {

// The Cluster behind a real apiserver.
std::unique_ptr<Cluster> MakeApiCluster(kube::client::Client client,
                                        const ApiClusterOptions& options);

// The ConfigStore and the TestRunner behind a real apiserver, for the namespace of `scope` or for
// all.
std::unique_ptr<ConfigStore> MakeApiConfigStore(kube::client::Client client,
                                                const ApiClusterOptions& options,
                                                const kube::cache::InformerOptions& scope);
std::unique_ptr<TestRunner> MakeApiTestRunner(kube::client::Client client,
                                              const ApiClusterOptions& options,
                                              const kube::cache::InformerOptions& scope);

}  // namespace deployment_controller::controller
