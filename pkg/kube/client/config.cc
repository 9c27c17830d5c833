#include "kube/client/config.h"

#include "kube/client/internal/config_search.h"
#include "kube/client/internal/host_input.h"

namespace kube::client {

Result<Config> LoadConfig(const ConfigOverrides& overrides) {
  using internal::EnvironmentVariable;
  return internal::SearchConfig(
      {.kubeconfig_list = EnvironmentVariable("KUBECONFIG"),
       .service_host = EnvironmentVariable("KUBERNETES_SERVICE_HOST"),
       .service_port = EnvironmentVariable("KUBERNETES_SERVICE_PORT"),
       .service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount",
       .home = EnvironmentVariable("HOME")},
      overrides);
}

}  // namespace kube::client
