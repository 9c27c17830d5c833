#include "commands/connection.h"

#include "cli/help.h"
#include "cli/version.h"
#include "kube/io/url.h"

namespace deployment_controller::commands {
namespace {

std::string ClusterName(const kube::client::Config& config,
                        const kube::client::ConfigOverrides& flags) {
  if (!config.context.empty() && flags.server.empty() && flags.cluster.empty())
    return config.context;
  const kube::Result<kube::io::Url> server = kube::io::ParseUrl(config.server, "https");
  return server ? server->host : "";
}

}  // namespace

void Override(kube::client::Config& config, const cli::CredentialOptions& flags) {
  if (!flags.token.empty()) {
    config.token = flags.token;
    config.token_file = config.username = config.password = "";
  }
  if (!flags.certificate_file.empty()) config.certificate = {.file = flags.certificate_file};
  if (!flags.key_file.empty()) config.key = {.file = flags.key_file};
  if (!flags.tls_server_name.empty()) config.tls_server_name = flags.tls_server_name;
  if (!flags.ca_file.empty() || flags.insecure_skip_tls_verify) {
    config.ca = {.file = flags.ca_file};
    config.insecure_skip_tls_verify = flags.insecure_skip_tls_verify;
  }
  if (!flags.as_user.empty()) config.impersonation = {.user = flags.as_user};
  if (!flags.as_uid.empty()) config.impersonation.uid = flags.as_uid;
  if (!flags.as_groups.empty()) config.impersonation.groups = flags.as_groups;
}

kube::Result<Connection> Connect(const cli::Options& options) {
  kube::Result<kube::client::Config> config = kube::client::LoadConfig(options.connection);
  if (!config) return config.error();
  Override(*config, options.credentials);
  auto client = kube::client::Client::Connect(*config, {.user_agent = cli::UserAgentOfPeople()});
  if (!client) return client.error();
  return Connection{.client = *std::move(client),
                    .ns = options.ns.empty() ? config->default_namespace : options.ns,
                    .addressing = {.program = std::string(cli::Invocation(options.program)),
                                   .kubeconfig = options.connection.kubeconfig,
                                   .context = options.connection.context},
                    .cluster = ClusterName(*config, options.connection)};
}

std::string SubjectOf(const Connection& connection, const cli::Options& options) {
  return options.group.empty() ? connection.ns + '/' + options.name
                               : "group " + options.group + " in " + connection.ns;
}

bool IsTransient(const kube::Error& error) {
  using enum kube::ErrorCode;
  return error.code == kUnavailable || error.code == kTimeout || error.code == kServerError ||
         error.code == kTooManyRequests || error.code == kExpired || error.code == kMalformed;
}

}  // namespace deployment_controller::commands
