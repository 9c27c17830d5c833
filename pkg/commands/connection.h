#pragma once

#include <string>

#include "cli/options.h"
#include "explain/explanation.h"
#include "kube/client/client.h"
#include "kube/util/result.h"

namespace deployment_controller::commands {

// The cluster and the namespace that a command line names.
struct Connection {
  kube::client::Client client;
  std::string ns;  // That of --namespace, or else the context's.
  explain::Addressing addressing;
  std::string cluster;  // For people: the context, or else the server's host.
};

// Sends nothing yet.
kube::Result<Connection> Connect(const cli::Options& options);

// What the command line names, for messages: "shop/web", or "group payments in shop".
std::string SubjectOf(const Connection& connection, const cli::Options& options);

// Puts kubectl's credential flags in the place of the kubeconfig's settings.
void Override(kube::client::Config& config, const cli::CredentialOptions& flags);

// Whether the same request may well succeed a moment later.
bool IsTransient(const kube::Error& error);

}  // namespace deployment_controller::commands
