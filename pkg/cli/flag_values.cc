#include "cli/flag_values.h"

#include <gflags/gflags.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "cli/flag_reader.h"
#include "cli/flags.h"
#include "kube/api/object_names.h"
#include "kube/io/url.h"
#include "kube/leaderelection/options.h"

// Defines a flag for gflags, and lists it for --help. The optional last argument is the letter of
// its short form. Only this file reads the FLAGS_ variables: the rest of the program gets Options.
#define DEFINE_FLAG(type, name, default_value, group, placeholder, help, ...) \
  DEFINE_##type(name, default_value, help);                                   \
  const deployment_controller::cli::RegisterListing listing_of_##name(        \
      {#name, deployment_controller::cli::Group::group, placeholder, __VA_ARGS__})

DEFINE_FLAG(
    string, kubeconfig, "", kConnection, "FILE",
    "The kubeconfig file, in place of $KUBECONFIG, ~/.kube/config or a Pod's service account.");
DEFINE_FLAG(string, context, "", kConnection, "NAME",
            "The kubeconfig context to use in place of the current one.");
DEFINE_FLAG(string, master, "", kConnection, "URL",
            "The apiserver's address, in place of the kubeconfig's.");
DEFINE_FLAG(string, namespace, "", kConnection, "NAME", "The one namespace to work in.", 'n');

DEFINE_FLAG(string, server, "", kCredentials, "URL",
            "The apiserver's address, in place of the kubeconfig's.", 's');
DEFINE_FLAG(string, cluster, "", kCredentials, "NAME",
            "The kubeconfig's cluster to use in place of the context's.");
DEFINE_FLAG(string, user, "", kCredentials, "NAME",
            "The kubeconfig's user to use in place of the context's.");
DEFINE_FLAG(string, token, "", kCredentials, "TOKEN",
            "A bearer token, in place of the user's token or login plugin.");
DEFINE_FLAG(string, client_certificate, "", kCredentials, "FILE",
            "A client certificate, in place of the user's.");
DEFINE_FLAG(string, client_key, "", kCredentials, "FILE", "The client certificate's key.");
DEFINE_FLAG(string, tls_server_name, "", kCredentials, "NAME",
            "The name to expect in the apiserver's certificate.");
DEFINE_FLAG(string, certificate_authority, "", kCredentials, "FILE",
            "The authority that signed the apiserver's certificate.");
DEFINE_FLAG(bool, insecure_skip_tls_verify, false, kCredentials, "",
            "Do not check the apiserver's certificate.");
DEFINE_FLAG(string, as, "", kCredentials, "USER", "The user to impersonate.");
DEFINE_FLAG(string, as_uid, "", kCredentials, "UID", "The UID to impersonate. It needs --as.");
DEFINE_FLAG(string, as_group, "", kCredentials, "GROUP",
            "A group to impersonate. It may be given several times, and needs --as.");

DEFINE_FLAG(string, mode, "manage", kController, "MODE",
            "manage replaces the built-in controller. coexist does so in the namespaces labelled "
            "deployment-controller.io/managed=true, and observes the others. observe reports "
            "beside it, and shadow writes nothing.");
DEFINE_FLAG(double, kube_api_qps, 20, kController, "NUMBER",
            "Requests a second to the apiserver. 0 or less means no limit.");
DEFINE_FLAG(int32, kube_api_burst, 30, kController, "COUNT",
            "Requests that may go out at once before that rate applies.");
DEFINE_FLAG(int32, concurrent_deployment_syncs, 5, kController, "COUNT",
            "Deployments that are worked on at the same time.");
DEFINE_FLAG(string, min_resync_period, "12h", kController, "DURATION",
            "The least time before unchanged objects are looked at again. 0 means never.");
DEFINE_FLAG(string, checks_file, "", kController, "FILE",
            "The checks that a canary plan may name, and the Prometheus that answers them.");
DEFINE_FLAG(string, notifications_file, "", kController, "FILE",
            "The chats and other sinks that a Deployment may have its releases told to.");
DEFINE_FLAG(string, route_drain_time, "30s", kController, "DURATION",
            "How long pods stay after a gateway has accepted that they get fewer requests.");
DEFINE_FLAG(string, copy_service_metadata, "", kController, "KEY,...",
            "More labels and annotations that each version's Service gets from yours.");
DEFINE_FLAG(string, watch_idle_timeout, "75s", kController, "DURATION",
            "A watch that stays silent this long is opened again.");
DEFINE_FLAG(string, metrics_bind_address, ":8080", kController, "[HOST]:PORT",
            "Where /metrics, /healthz and /readyz are served. 0 turns them off.");
DEFINE_FLAG(string, ignore_preflight_errors, "", kController, "CHECK,...",
            "Checks whose errors count as warnings, or all.");

DEFINE_FLAG(bool, leader_elect, true, kLeaderElection, "",
            "Work only while holding a Lease, so that replicas can stand by.");
DEFINE_FLAG(string, leader_elect_lease_duration, "15s", kLeaderElection, "DURATION",
            "How long a standby waits for a silent leader before it takes over.");
DEFINE_FLAG(string, leader_elect_renew_deadline, "10s", kLeaderElection, "DURATION",
            "How long a leader may fail to renew the Lease before it stops.");
DEFINE_FLAG(string, leader_elect_retry_period, "2s", kLeaderElection, "DURATION",
            "The time between tries to take or renew the Lease.");
DEFINE_FLAG(string, leader_elect_resource_name, "deployment-controller", kLeaderElection, "NAME",
            "The Lease's name.");
DEFINE_FLAG(string, leader_elect_resource_namespace, "kube-system", kLeaderElection, "NAME",
            "The Lease's namespace.");

DEFINE_FLAG(bool, leave, false, kLeave, "",
            "Check only that the controller can be taken away: that no Deployment is held, aborted "
            "or restored, and no route or Service has a change of ours.");

DEFINE_FLAG(bool, node, false, kNode, "",
            "Check that this host can run a real node. The cluster is then not checked.");
DEFINE_FLAG(string, node_name, "", kNode, "NAME", "The node's name. Without it: the host name.");
DEFINE_FLAG(string, ports, "2379,2380,6443,10250,10257,10259", kNode, "PORT,...",
            "TCP ports that must be free.");
DEFINE_FLAG(string, clean_paths, "/etc/kubernetes/manifests,/var/lib/kubelet", kNode, "PATH,...",
            "Paths that must be absent, or empty folders.");
DEFINE_FLAG(string, cri_socket, "/run/containerd/containerd.sock", kNode, "PATH",
            "containerd's socket.");
DEFINE_FLAG(string, etcd_servers, "", kNode, "URL,...",
            "An external etcd. Without it, the etcd on PATH is checked.");
DEFINE_FLAG(string, etcd_cafile, "", kNode, "FILE",
            "The CA that signed the external etcd's certificate.");
DEFINE_FLAG(string, etcd_certfile, "", kNode, "FILE",
            "The client certificate for the external etcd.");
DEFINE_FLAG(string, etcd_keyfile, "", kNode, "FILE",
            "The key of the client certificate for the external etcd.");
DEFINE_FLAG(string, images, "", kNode, "IMAGE,...", "Images that the node needs.");
DEFINE_FLAG(string, image_pull_policy, "IfNotPresent", kNode, "POLICY",
            "Never, IfNotPresent or Always.");
DEFINE_FLAG(bool, dry_run, false, kNode, "", "Say which images would be pulled, and pull none.");

DEFINE_FLAG(bool, all_namespaces, false, kList, "", "List the Deployments of all namespaces.", 'A');
DEFINE_FLAG(string, selector, "", kList, "SELECTOR",
            "List only the Deployments with these labels, such as team=shop,tier!=cache.", 'l');
DEFINE_FLAG(bool, watch, false, kWatch, "",
            "Follow the rollout. Exit with 0 once it is complete, and with 1 once it has failed. "
            "A list is followed until Ctrl-C.",
            'w');
DEFINE_FLAG(
    string, timeout, "0s", kWatch, "DURATION",
    "With --watch, give up after this time, such as 90s or 30m, and exit with 1. 0s means never.");
DEFINE_FLAG(string, output, "", kOutput, "FORMAT", "json prints JSON, for scripts.", 'o');

DEFINE_FLAG(string, port, "", kDashboard, "PORT",
            "The port on 127.0.0.1. 0 takes any free one. Without it: 8765 if that is free.");
DEFINE_FLAG(bool, read_only, false, kDashboard, "", "Offer no promote, abort or retry.");

DEFINE_FLAG(string, filename, "", kConvert, "FILE",
            "A file of manifests, or - for standard input. It may be given several times.", 'f');
DEFINE_FLAG(string, checks_output, "", kConvert, "FILE",
            "Write the entries for the daemon's checks file to this new file. Without it, they are "
            "a comment before the manifests.");

DEFINE_FLAG(bool, full, false, kPromote, "",
            "Pass all remaining steps, and not only the present one.");
DEFINE_FLAG(string, step, "", kPromote, "NUMBER",
            "Accept only this step, and exit with 1 if the plan is at another. The command is then "
            "safe to repeat.");

DEFINE_FLAG(string, revision, "", kRevision, "NUMBER",
            "Accept only this revision, and exit with 1 if another has taken its place. explain "
            "takes it with --watch.");

DEFINE_FLAG(string, logging_format, "text", kLogging, "FORMAT",
            "text, or json for one object a line on standard error.");

namespace deployment_controller::cli {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr int kMostWorkers = 1000;

std::vector<std::string> SplitList(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream >> std::ws, item, ',');) {
    item.erase(item.find_last_not_of(' ') + 1);
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

// Whether `text` looks like "reflector=4", with `separator` in place of the equals sign.
bool EndsInNumber(const std::string& text, char separator) {
  const size_t at = text.find_last_not_of("0123456789");
  return at != std::string::npos && at > 0 && text[at] == separator && at + 1 < text.size();
}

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

// Preflight prints these URLs in its findings, so they must not hold a password.
kube::Result<void> ValidateEtcdEndpoint(const std::string& endpoint) {
  if (endpoint.find('@') != std::string::npos) {
    return kube::Error{.message = "a URL must not hold a user or password"};
  }
  const auto url = kube::io::ParseUrl(endpoint, "https");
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

  // Users know the socket as a URL from the kubelet's flag, but ctr needs a path.
  constexpr std::string_view kScheme = "unix://";
  if (node.runtime_socket.starts_with(kScheme)) node.runtime_socket.erase(0, kScheme.size());
  reader.Require(!node.runtime_socket.empty(), "cri-socket", "expected a path");

  for (const std::string& endpoint : node.etcd.endpoints) {
    reader.RequireOf("--etcd-servers", ValidateEtcdEndpoint(endpoint));
  }
  for (const std::string& image : node.images) {
    // In a valid name only a digest follows the @, and a digest has no slash.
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

ExplainOptions ReadExplain(FlagReader& reader) {
  ExplainOptions explain{.json = strcasecmp(FLAGS_output.c_str(), "json") == 0,
                         .all_namespaces = FLAGS_all_namespaces,
                         .label_selector = FLAGS_selector,
                         .watch = FLAGS_watch,
                         .timeout = reader.DurationOf("timeout", kube::Duration::zero())};
  reader.Require(FLAGS_output.empty() || explain.json, "output", "expected json");
  reader.Require(explain.watch || explain.timeout == kube::Duration::zero(), "timeout",
                 "it applies only to --watch");
  return explain;
}

DashboardOptions ReadDashboard(FlagReader& reader) {
  const DashboardOptions dashboard{.port = kube::metrics::ParsePort(FLAGS_port),
                                   .read_only = FLAGS_read_only};
  reader.Require(FLAGS_port.empty() || dashboard.port, "port", "expected a number from 0 to 65535");
  return dashboard;
}

// An empty value is an error, so that a pipeline's unset variable approves nothing.
std::optional<int64_t> ReadNumberOf(const char* flag, FlagReader& reader) {
  if (gflags::GetCommandLineFlagInfoOrDie(flag).is_default) return std::nullopt;
  const std::string text = ValueOf(flag);
  const char* const end = text.data() + text.size();
  int64_t number = 0;
  const std::from_chars_result read = std::from_chars(text.data(), end, number);
  reader.Require(read.ec == std::errc() && read.ptr == end && number >= 1, flag,
                 std::string("expected the number of a ") + flag + ", such as 3");
  return number;
}

// glog would silently ignore a malformed value of these two flags.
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
      .json_logs = reader.OneOf<bool>("logging-format", {{"text", false}, {"json", true}}),
      .connection = {.kubeconfig = FLAGS_kubeconfig,
                     .context = FLAGS_context,
                     .server = FLAGS_server.empty() ? FLAGS_master : FLAGS_server,
                     .cluster = FLAGS_cluster,
                     .user = FLAGS_user},
      .credentials = {.token = FLAGS_token,
                      .certificate_file = FLAGS_client_certificate,
                      .key_file = FLAGS_client_key,
                      .tls_server_name = FLAGS_tls_server_name,
                      .ca_file = FLAGS_certificate_authority,
                      .insecure_skip_tls_verify = FLAGS_insecure_skip_tls_verify,
                      .as_user = FLAGS_as,
                      .as_uid = FLAGS_as_uid},
      .ns = FLAGS_namespace,
      .mode = reader.OneOf<Mode>("mode", {{"manage", Mode::kManage},
                                          {"observe", Mode::kObserve},
                                          {"shadow", Mode::kShadow},
                                          {"coexist", Mode::kCoexist}}),
      .qps = FLAGS_kube_api_qps,
      .burst = FLAGS_kube_api_burst,
      .workers = FLAGS_concurrent_deployment_syncs,
      .min_resync_period = reader.DurationOf("min-resync-period", kube::Duration::zero()),
      .watch_idle_timeout = reader.DurationOf("watch-idle-timeout", seconds(1)),
      .checks_file = FLAGS_checks_file,
      .notifications_file = FLAGS_notifications_file,
      .route_drain_time = reader.DurationOf("route-drain-time", seconds(0)),
      .copied_service_metadata = SplitList(FLAGS_copy_service_metadata),
      .metrics_address = ReadMetricsAddress(reader),
      .ignored_preflight_errors = SplitList(FLAGS_ignore_preflight_errors),
      .revision = ReadNumberOf("revision", reader),
      .step = ReadNumberOf("step", reader),
      .explain = ReadExplain(reader),
      .dashboard = ReadDashboard(reader),
      .convert = {.checks_output = FLAGS_checks_output},
      .promote_fully = FLAGS_full};
  options.leader_election = ReadLeaderElection(reader, options.mode);
  if (FLAGS_node) options.node = ReadNode(reader);
  options.leave = FLAGS_leave;

  reader.Require(!FLAGS_leave || !FLAGS_node, "leave", "cannot go with --node");
  reader.Require(options.ns.empty() || kube::api::IsDnsLabel(options.ns), "namespace",
                 kNamespaceRule);
  reader.Require(std::isfinite(options.qps), "kube-api-qps", "expected a number");
  reader.Require(options.burst >= 1 || options.qps <= 0, "kube-api-burst", "must be at least 1");
  reader.Require(options.workers >= 1 && options.workers <= kMostWorkers,
                 "concurrent-deployment-syncs", "expected 1 to " + std::to_string(kMostWorkers));
  reader.Require(!options.json_logs || ValueOf("log_dir").empty(), "log_dir",
                 "--logging-format=json writes only to standard error");
  CheckLoggingFlags(reader);

  if (reader.error()) return *reader.error();
  return options;
}

}  // namespace deployment_controller::cli
