#include "kube/client/internal/kubeconfig.h"

#include <absl/strings/escaping.h>

#include <filesystem>
#include <set>

#include "kube/client/internal/config_rules.h"
#include "kube/io/yaml_document.h"
#include "kube/util/text.h"

namespace kube::client::internal {
namespace {

using io::YamlError;
using io::YamlValue;

// A named cluster, user or context.
struct KubeconfigEntry {
  YamlValue settings;
  std::string file;

  // A path is relative to the file that names it.
  std::string Resolve(const std::string& path) const {
    if (path.empty()) return {};
    std::error_code ignored;
    return std::filesystem::absolute(file, ignored).parent_path() / path;
  }

  Pem ReadPem(const std::string& key) const {
    const YamlValue encoded = settings[key + "-data"];
    std::string data;
    if (!absl::Base64Unescape(encoded.Text(), &data))
      encoded.Refuse("must be the base64 of a PEM file");
    return {.data = std::move(data), .file = Resolve(settings[key].Text())};
  }
};

ExecPlugin ReadExec(const KubeconfigEntry& user, const ConfigOverrides& overrides) {
  const YamlValue exec = user.settings["exec"];
  ExecPlugin plugin{.api_version = exec["apiVersion"].Text(),
                    .command = exec["command"].Text(),
                    .args = exec["args"].Texts(),
                    .provide_cluster_info = exec["provideClusterInfo"].Flag(),
                    .install_hint = exec["installHint"].Text(),
                    .attended = overrides.attended};
  if (plugin.command.find('/') != std::string::npos) plugin.command = user.Resolve(plugin.command);
  for (const YamlValue& variable : exec["env"].Items()) {
    const std::string name = variable["name"].Text();
    if (name.empty()) variable.Refuse("needs a name");
    plugin.env.emplace_back(name, variable["value"].Text());
  }

  const std::string mode = exec["interactiveMode"].Text();
  if (mode.empty() && plugin.api_version.ends_with("/v1")) {
    exec.Refuse("needs an interactiveMode: Never, IfAvailable or Always");
  }
  if (!mode.empty() && mode != "Never" && mode != "IfAvailable" && mode != "Always") {
    exec["interactiveMode"].Refuse("must be Never, IfAvailable or Always");
  }
  plugin.interactive = mode != "Never" && overrides.attended && overrides.has_terminal;
  if (mode == "Always" && !plugin.interactive) {
    exec["interactiveMode"].Refuse(
        "must be Never or IfAvailable: the plugin gets no terminal here");
  }
  return plugin;
}

void ReadUser(const KubeconfigEntry& entry, const ConfigOverrides& overrides, Config& config) {
  const YamlValue& user = entry.settings;
  if (const YamlValue provider = user["auth-provider"]; !provider.is_null()) {
    provider.Refuse("is not supported: use an exec plugin in its place");
  }
  config.certificate = entry.ReadPem("client-certificate");
  config.key = entry.ReadPem("client-key");
  config.token = user["token"].Text();
  config.token_file = entry.Resolve(user["tokenFile"].Text());
  config.username = user["username"].Text();
  config.password = user["password"].Text();
  if (!user["exec"].is_null()) config.exec = ReadExec(entry, overrides);

  config.impersonation = {user["as"].Text(), user["as-uid"].Text(), user["as-groups"].Texts()};
  const YamlValue extra = user["as-user-extra"];
  for (const std::string& key : extra.Keys()) config.impersonation.extra[key] = extra[key].Texts();
}

void ReadCluster(const KubeconfigEntry& entry, Config& config) {
  const YamlValue& cluster = entry.settings;
  config.server = cluster["server"].Text();
  config.ca = entry.ReadPem("certificate-authority");
  config.insecure_skip_tls_verify = cluster["insecure-skip-tls-verify"].Flag();
  config.tls_server_name = cluster["tls-server-name"].Text();
  config.proxy_url = cluster["proxy-url"].Text();

  if (!config.exec || !config.exec->provide_cluster_info) return;
  for (const YamlValue& extension : cluster["extensions"].Items()) {
    if (extension["name"].Text() == "client.authentication.k8s.io/exec") {
      config.exec->cluster_config = extension["extension"].ToJson();
    }
  }
}

// Only the entries of the chosen context are read, so a mistake in another context does no harm.
class KubeconfigReader {
 public:
  Result<Config> Read(const std::vector<KubeconfigFile>& files, const ConfigOverrides& overrides) {
    try {
      for (const KubeconfigFile& file : files) Merge(file);
      const bool needs_no_entry = !overrides.kubeconfig.empty() && !overrides.server.empty();
      if (entries_.empty() && current_context_.empty() && !needs_no_entry) {
        return Error{ErrorCode::kNotFound,
                     ErrorInFile("it defines no cluster, user or context").message};
      }
      Config config = Select(overrides);
      if (auto checked = CheckConfig(config); !checked) return ErrorInFile(checked.error().message);
      return config;
    } catch (const YamlError& error) {
      return ErrorInFile(error.what());
    }
  }

  Result<std::vector<std::string>> ContextNames(const std::vector<KubeconfigFile>& files) {
    try {
      for (const KubeconfigFile& file : files) Merge(file);
    } catch (const YamlError& error) {
      return ErrorInFile(error.what());
    }
    std::vector<std::string> names;
    for (const auto& [kind_and_name, entry] : entries_) {
      if (kind_and_name.first == "context") names.push_back(kind_and_name.second);
    }
    return names;
  }

 private:
  void Merge(const KubeconfigFile& file) {
    current_file_ = file.path;
    all_files_ += (all_files_.empty() ? "" : ":") + file.path;
    const YamlValue root = YamlValue::Parse(file.content);
    if (const std::string kind = root["kind"].Text(); !kind.empty() && kind != "Config") {
      root["kind"].Refuse("must be Config: this is not a kubeconfig");
    }
    if (current_context_.empty()) current_context_ = root["current-context"].Text();

    for (const std::string kind : {"cluster", "user", "context"}) {
      std::set<std::string> names;
      for (const YamlValue& item : root[kind + 's'].Items()) {
        const std::string name = item["name"].Text();
        if (!names.insert(name).second) item.Refuse("repeats the name " + Quoted(name));
        entries_.try_emplace({kind, name}, KubeconfigEntry{item[kind], file.path});
      }
    }
  }

  Config Select(const ConfigOverrides& overrides) {
    Config config{.source = all_files_};
    const std::string& name = overrides.context.empty() ? current_context_ : overrides.context;
    std::string user = overrides.user;
    std::string cluster = overrides.cluster;
    if (!name.empty()) {
      const YamlValue context = Find("context", name).settings;
      config.context = name;
      if (user.empty()) user = context["user"].Text();
      if (cluster.empty()) cluster = context["cluster"].Text();
      if (std::string ns = context["namespace"].Text(); !ns.empty())
        config.default_namespace = std::move(ns);
    }
    if (!user.empty()) ReadUser(Find("user", user), overrides, config);
    if (!cluster.empty()) ReadCluster(Find("cluster", cluster), config);
    current_file_ = all_files_;
    if (name.empty() && cluster.empty() && overrides.server.empty()) {
      throw YamlError("it has no current-context, and no context was asked for");
    }
    if (!overrides.server.empty()) config.server = overrides.server;
    return config;
  }

  const KubeconfigEntry& Find(const std::string& kind, const std::string& name) {
    const auto found = entries_.find({kind, name});
    current_file_ = found == entries_.end() ? all_files_ : found->second.file;
    if (found == entries_.end()) throw YamlError("it has no " + kind + " named " + Quoted(name));
    return found->second;
  }

  static std::string Quoted(std::string_view name) { return '"' + Printable(name, 256) + '"'; }

  Error ErrorInFile(const std::string& problem) const {
    return {ErrorCode::kInvalid, "kubeconfig " + Printable(current_file_) + ": " + problem};
  }

  std::map<std::pair<std::string, std::string>, KubeconfigEntry> entries_;  // By kind and name.
  std::string current_context_;
  std::string all_files_;
  std::string current_file_;  // The file that an error will name.
};

}  // namespace

Result<Config> ParseKubeconfig(const std::vector<KubeconfigFile>& files,
                               const ConfigOverrides& overrides) {
  return KubeconfigReader().Read(files, overrides);
}

Result<std::vector<std::string>> ParseContextNames(const std::vector<KubeconfigFile>& files) {
  return KubeconfigReader().ContextNames(files);
}

}  // namespace kube::client::internal
