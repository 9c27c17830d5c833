#include "cli/flag_values.h"

#include <gflags/gflags.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <sstream>
#include <utility>

#include "cli/arguments.h"
#include "cli/flags.h"
#include "kube/api/object_names.h"
#include "kube/client/internal/url.h"
#include "kube/leaderelection/options.h"
#include "kube/util/duration.h"

namespace deployment_controller::cli {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr int kMostWorkers = 1000;
// Far from the 292 years at which a time plus a duration overflows.
constexpr kube::Duration kLongestDuration = std::chrono::hours(100'000);

std::string ValueOf(const char* flag) {
  return gflags::GetCommandLineFlagInfoOrDie(flag).current_value;
}

std::vector<std::string> SplitList(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream >> std::ws, item, ',');) {
    item.erase(item.find_last_not_of(' ') + 1);
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

// Whether `text` is something, then `separator`, then digits.
bool EndsInNumber(const std::string& text, char separator) {
  const size_t at = text.find_last_not_of("0123456789");
  return at != std::string::npos && at > 0 && text[at] == separator && at + 1 < text.size();
}

// Keeps the first complaint, so that its callers read as a list of fields.
class FlagReader {
 public:
  const std::optional<kube::Error>& error() const { return error_; }

  void Require(bool holds, const char* flag, std::string_view expectation) {
    if (!holds && !error_) error_ = BadValue(flag, ValueOf(flag), expectation);
  }

  // For a rule that spans several flags, or a value that must not be quoted.
  void RequireOf(std::string_view flags, const kube::Result<void>& verdict) {
    if (!verdict && !error_) error_ = verdict.error().Wrap(flags);
  }

  kube::Duration DurationOf(const char* flag, kube::Duration least) {
    const kube::Result<kube::Duration> parsed = kube::ParseDuration(ValueOf(flag));
    Require(static_cast<bool>(parsed), flag, "expected a duration such as 15s or 1m30s");
    if (!parsed) return least;
    Require(*parsed >= least, flag, "must be at least " + kube::FormatDuration(least));
    Require(*parsed <= kLongestDuration, flag,
            "must be at most " + kube::FormatDuration(kLongestDuration));
    return *parsed;
  }

  template <typename T>
  T OneOf(const char* flag, std::initializer_list<std::pair<const char*, T>> choices) {
    std::string names;
    for (const auto& [name, choice] : choices) {
      if (strcasecmp(name, ValueOf(flag).c_str()) == 0) return choice;
      names += (names.empty() ? "" : ", ") + std::string(name);
    }
    Require(false, flag, "expected one of " + names);
    return choices.begin()->second;
  }

 private:
  std::optional<kube::Error> error_;
};

constexpr std::string_view kNamespaceRule =
    "a namespace is up to 63 lower-case letters, digits and dashes";

LeaderElectionOptions ReadLeaderElection(FlagReader& reader, Mode mode) {
  LeaderElectionOptions election{
      .enabled = FLAGS_leader_elect && mode != Mode::kShadow,
      // A Lease records whole seconds.
      .lease_duration = reader.DurationOf("leader-elect-lease-duration", seconds(1)),
      .renew_deadline = reader.DurationOf("leader-elect-renew-deadline", milliseconds(1)),
      .retry_period = reader.DurationOf("leader-elect-retry-period", milliseconds(1)),
      .ns = FLAGS_leader_elect_resource_namespace,
      .name = FLAGS_leader_elect_resource_name};
  if (!election.enabled) return election;

  reader.Require(kube::api::IsDnsLabel(election.ns), "leader-elect-resource-namespace",
                 kNamespaceRule);
  reader.Require(kube::api::IsDnsSubdomain(election.name), "leader-elect-resource-name",
                 "a name is up to 253 lower-case letters, digits, dashes and dots");
  reader.RequireOf(
      "--leader-elect-lease-duration, --leader-elect-renew-deadline, --leader-elect-retry-period",
      kube::leaderelection::Validate({.ns = election.ns,
                                      .name = election.name,
                                      .lease_duration = election.lease_duration,
                                      .renew_deadline = election.renew_deadline,
                                      .retry_period = election.retry_period}));
  return election;
}

std::optional<kube::metrics::Address> ReadMetricsAddress(FlagReader& reader) {
  if (FLAGS_metrics_bind_address == "0") return std::nullopt;
  std::optional<kube::metrics::Address> address =
      kube::metrics::ParseAddress(FLAGS_metrics_bind_address);
  reader.Require(address.has_value(), "metrics-bind-address",
                 "expected :PORT, HOST:PORT, [IPV6]:PORT, or 0 for none");
  return address;
}

// The checks quote these URLs, so none may hold a password.
kube::Result<void> ValidateEtcdEndpoint(const std::string& endpoint) {
  if (endpoint.find('@') != std::string::npos) {
    return kube::Error{.message = "a URL must not hold a user or password"};
  }
  const auto url = kube::client::internal::ParseUrl(endpoint, "https");
  if (!url) return url.error();
  if (!url->scheme.starts_with("http"))
    return kube::Error{.message = "expected http:// or https://"};
  return {};
}

preflight::NodeSettings ReadNode(FlagReader& reader) {
  using preflight::PullPolicy;
  preflight::NodeSettings node{
      .name = FLAGS_node_name,
      .clean_paths = SplitList(FLAGS_clean_paths),
      .runtime_socket = FLAGS_cri_socket,
      .etcd = {.endpoints = SplitList(FLAGS_etcd_servers),
               .ca_file = FLAGS_etcd_cafile,
               .certificate_file = FLAGS_etcd_certfile,
               .key_file = FLAGS_etcd_keyfile},
      .images = SplitList(FLAGS_images),
      .pull_policy = reader.OneOf<PullPolicy>("image-pull-policy",
                                              {{"Never", PullPolicy::kNever},
                                               {"IfNotPresent", PullPolicy::kIfNotPresent},
                                               {"Always", PullPolicy::kAlways}}),
      .dry_run = FLAGS_dry_run};

  // The kubelet's flag takes a URL, and ctr's a path.
  constexpr std::string_view kScheme = "unix://";
  if (node.runtime_socket.starts_with(kScheme)) node.runtime_socket.erase(0, kScheme.size());
  reader.Require(!node.runtime_socket.empty(), "cri-socket", "expected a path");

  for (const std::string& endpoint : node.etcd.endpoints) {
    reader.RequireOf("--etcd-servers", ValidateEtcdEndpoint(endpoint));
  }
  for (const std::string& image : node.images) {
    // Only a digest, which has no slash, may follow an @.
    if (image.find('/', image.find('@')) == std::string::npos) continue;
    reader.RequireOf("--images", kube::Error{.message = "a name must not hold a user or password"});
  }

  for (const std::string& text : SplitList(FLAGS_ports)) {
    const uint16_t port = kube::metrics::ParsePort(text).value_or(0);
    reader.Require(port != 0, "ports", "expected numbers from 1 to 65535");
    node.ports.push_back(port);
  }
  return node;
}

// glog silently ignores what it cannot read in these.
void CheckLoggingFlags(FlagReader& reader) {
  reader.Require(std::ranges::all_of(SplitList(ValueOf("vmodule")),
                                     [](const auto& item) { return EndsInNumber(item, '='); }),
                 "vmodule", "expected PATTERN=LEVEL,...");
  const std::string place = ValueOf("log_backtrace_at");
  reader.Require(place.empty() || EndsInNumber(place, ':'), "log_backtrace_at",
                 "expected FILE:LINE");
}

}  // namespace

kube::Result<Options> ReadFlagValues() {
  FlagReader reader;
  Options options{
      .connection = {.kubeconfig = FLAGS_kubeconfig,
                     .context = FLAGS_context,
                     .server = FLAGS_master},
      .ns = FLAGS_namespace,
      .mode = reader.OneOf<Mode>(
          "mode",
          {{"manage", Mode::kManage}, {"observe", Mode::kObserve}, {"shadow", Mode::kShadow}}),
      .qps = FLAGS_kube_api_qps,
      .burst = FLAGS_kube_api_burst,
      .workers = FLAGS_concurrent_deployment_syncs,
      .min_resync_period = reader.DurationOf("min-resync-period", kube::Duration::zero()),
      .watch_idle_timeout = reader.DurationOf("watch-idle-timeout", seconds(1)),
      .metrics_address = ReadMetricsAddress(reader),
      .ignored_preflight_errors = SplitList(FLAGS_ignore_preflight_errors),
      .explain = {.json = strcasecmp(FLAGS_output.c_str(), "json") == 0}};
  options.leader_election = ReadLeaderElection(reader, options.mode);
  if (FLAGS_node) options.node = ReadNode(reader);

  reader.Require(options.ns.empty() || kube::api::IsDnsLabel(options.ns), "namespace",
                 kNamespaceRule);
  reader.Require(std::isfinite(options.qps), "kube-api-qps", "expected a number");
  reader.Require(options.burst >= 1 || options.qps <= 0, "kube-api-burst", "must be at least 1");
  reader.Require(options.workers >= 1 && options.workers <= kMostWorkers,
                 "concurrent-deployment-syncs", "expected 1 to " + std::to_string(kMostWorkers));
  reader.Require(FLAGS_output.empty() || options.explain.json, "output", "expected json");
  CheckLoggingFlags(reader);

  if (reader.error()) return *reader.error();
  return options;
}

}  // namespace deployment_controller::cli
