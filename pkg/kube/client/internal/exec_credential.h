#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kube/api/timestamp.h"
#include "kube/client/config.h"

// The two messages of the exec plugin protocol.
namespace kube::client::internal {

struct ExecCredential {
  std::string token;
  std::string certificate;
  std::string key;
  std::optional<api::Timestamp> expiry;
};

// The value of KUBERNETES_EXEC_INFO. `ca` is the PEM that we trust at present.
std::string EncodeExecInfo(const Config& config, const ExecPlugin& plugin, const std::string& ca);

// Reads a plugin's output. Errors never quote it.
Result<ExecCredential> DecodeExecCredential(std::string_view output, std::string_view api_version);

}  // namespace kube::client::internal
