#include "kube/client/internal/config_rules.h"

#include <nlohmann/json.hpp>

#include "kube/client/internal/route.h"

namespace kube::client::internal {

Result<void> CheckConfig(const Config& config) {
  const auto twice = [](const Pem& pem) { return !pem.data.empty() && !pem.file.empty(); };
  const bool has_token = !config.token.empty() || !config.token_file.empty();
  const Impersonation& as = config.impersonation;
  const std::optional<ExecPlugin>& exec = config.exec;

  const std::initializer_list<std::pair<bool, const char*>> faults = {
      {config.server.empty(), "the cluster has no server"},
      {twice(config.ca), "give certificate-authority or certificate-authority-data, not both"},
      {twice(config.certificate), "give client-certificate or client-certificate-data, not both"},
      {twice(config.key), "give client-key or client-key-data, not both"},
      {config.insecure_skip_tls_verify && !config.ca.empty(),
       "give a certificate authority or insecure-skip-tls-verify, not both"},
      {!config.certificate.empty() && config.key.empty(),
       "a client certificate needs a client-key"},
      {has_token && (!config.username.empty() || !config.password.empty()),
       "give a token or a username and password, not both"},
      {!config.password.empty() && config.username.empty(), "a password needs a username"},
      {as.user.empty() && as != Impersonation(), "as-uid, as-groups and as-user-extra need \"as\""},
      {exec && exec->command.empty(), "exec needs a command"},
      {exec && exec->api_version != "client.authentication.k8s.io/v1" &&
           exec->api_version != "client.authentication.k8s.io/v1beta1",
       "exec.apiVersion must be client.authentication.k8s.io/v1 or v1beta1"},
      {exec && !exec->cluster_config.empty() && !nlohmann::json::accept(exec->cluster_config),
       "the exec plugin's cluster_config must be JSON"},
  };
  for (const auto& [found, remedy] : faults) {
    if (found) return Error{ErrorCode::kInvalid, remedy};
  }
  if (auto route = PlanRoute(config, {}); !route) return route.error();
  return {};
}

}  // namespace kube::client::internal
