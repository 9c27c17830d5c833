#include "kube/client/internal/config_search.h"

#include <absl/strings/str_split.h>

#include "kube/client/internal/kubeconfig.h"
#include "kube/client/internal/limits.h"
#include "kube/io/ascii.h"
#include "kube/io/credentials.h"
#include "kube/io/file.h"
#include "kube/io/url.h"

namespace kube::client::internal {
namespace {

// In this file, kNotFound means that the search may go on to the next place.
Result<Config> LoadKubeconfigs(const std::vector<std::string>& paths,
                               const ConfigOverrides& overrides) {
  std::vector<KubeconfigFile> files;
  Error absence;
  for (const std::string& path : paths) {
    if (std::ranges::find(files, path, &KubeconfigFile::path) != files.end()) continue;
    Result<std::string> content = io::ReadFile(path, kMaxKubeconfigBytes);
    if (content) {
      files.push_back({path, *std::move(content)});
      continue;
    }
    absence = {content.error().code, "kubeconfig " + content.error().message};
    if (absence.code != ErrorCode::kNotFound) return absence;
  }
  if (files.empty()) return absence;
  return ParseKubeconfig(files, overrides);
}

Result<Config> LoadInCluster(const ConfigPlaces& places, const ConfigOverrides& overrides) {
  if (places.service_host.empty() || places.service_port.empty()) {
    return Error{ErrorCode::kNotFound, "this is not a Pod"};
  }
  if (!overrides.context.empty()) {
    return Error{ErrorCode::kNotFound, "a service account has no contexts"};
  }
  const std::string& folder = places.service_account_folder;
  Config config{.source = "in-cluster",
                .server = "https://" + io::JoinHostPort(places.service_host, places.service_port),
                .ca = {.file = folder + "/ca.crt"},
                .token_file = folder + "/token"};
  if (auto token = io::ReadFile(config.token_file, io::kMaxCredentialBytes); !token) {
    return token.error().Wrap("service account token");
  }
  if (!overrides.server.empty()) config.server = overrides.server;
  if (auto ns = io::ReadFile(folder + "/namespace", io::kMaxCredentialBytes);
      ns && !io::Trim(*ns).empty()) {
    config.default_namespace = io::Trim(*ns);
  }
  return config;
}

}  // namespace

Result<Config> SearchConfig(const ConfigPlaces& places, const ConfigOverrides& overrides) {
  if (!overrides.kubeconfig.empty()) return LoadKubeconfigs({overrides.kubeconfig}, overrides);

  std::string tried;
  const auto ends_search = [&tried](const Result<Config>& found) {
    if (found || found.error().code != ErrorCode::kNotFound) return true;
    tried += (tried.empty() ? "" : "; ") + found.error().message;
    return false;
  };
  const std::vector<std::string> listed =
      absl::StrSplit(places.kubeconfig_list, ':', absl::SkipEmpty());
  if (!listed.empty()) {
    if (auto found = LoadKubeconfigs(listed, overrides); ends_search(found)) return found;
  }
  if (auto found = LoadInCluster(places, overrides); ends_search(found)) return found;
  // A mistyped KUBECONFIG must not lead to whatever cluster the home folder names.
  if (listed.empty() && !places.home.empty()) {
    const std::string path = places.home + "/.kube/config";
    if (auto found = LoadKubeconfigs({path}, overrides); ends_search(found)) return found;
  }

  if (!overrides.server.empty() && overrides.context.empty()) {
    return Config{.source = "the given server", .server = overrides.server};
  }
  return Error{ErrorCode::kNotFound,
               "no cluster is configured (" + tried + "): give --kubeconfig or set KUBECONFIG"};
}

}  // namespace kube::client::internal
