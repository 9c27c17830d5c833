#include "cli/flags.h"

#include <gflags/gflags.h>

#include <algorithm>

DEFINE_string(kubeconfig, "",
              "The kubeconfig file. Without it: $KUBECONFIG, then the Pod's service account, then "
              "~/.kube/config.");
DEFINE_string(context, "", "The kubeconfig context to use in place of the current one.");
DEFINE_string(master, "", "The apiserver's address, in place of the kubeconfig's.");
DEFINE_string(namespace, "",
              "The one namespace to work in. Without it: all of them, but for explain the "
              "context's.");

DEFINE_string(mode, "manage",
              "manage replaces the built-in controller, observe reports beside it, and shadow "
              "writes nothing.");
DEFINE_double(kube_api_qps, 20, "Requests a second to the apiserver. 0 or less is no limit.");
DEFINE_int32(kube_api_burst, 30, "Requests that may go out at once before that rate applies.");
DEFINE_int32(concurrent_deployment_syncs, 5, "Deployments that are worked on at the same time.");
DEFINE_string(min_resync_period, "12h",
              "The least time before unchanged objects are looked at again. 0 is never.");
DEFINE_string(watch_idle_timeout, "75s", "A watch that stays silent this long is opened again.");
DEFINE_string(metrics_bind_address, ":8080",
              "Where /metrics, /healthz and /readyz are served. 0 turns them off.");
DEFINE_string(ignore_preflight_errors, "", "Checks whose errors count as warnings, or all.");

DEFINE_bool(leader_elect, true, "Work only while holding a Lease, so that replicas can stand by.");
DEFINE_string(leader_elect_lease_duration, "15s",
              "How long a standby waits for a silent leader before it takes over.");
DEFINE_string(leader_elect_renew_deadline, "10s",
              "How long a leader may fail to renew before it stops.");
DEFINE_string(leader_elect_retry_period, "2s", "The time between tries to take or renew it.");
DEFINE_string(leader_elect_resource_name, "deployment-controller", "The Lease's name.");
DEFINE_string(leader_elect_resource_namespace, "kube-system", "The Lease's namespace.");

DEFINE_bool(node, false, "Check this host for a real node, in place of a cluster for the daemon.");
DEFINE_string(node_name, "", "The node's name. Without it: the host name.");
DEFINE_string(ports, "2379,2380,6443,10250,10257,10259", "TCP ports that must be free.");
DEFINE_string(clean_paths, "/etc/kubernetes/manifests,/var/lib/kubelet",
              "Paths that must be absent, or empty folders.");
DEFINE_string(cri_socket, "/run/containerd/containerd.sock", "containerd's socket.");
DEFINE_string(etcd_servers, "", "An external etcd. Without it, the etcd on PATH is checked.");
DEFINE_string(etcd_cafile, "", "The CA that signed the external etcd's certificate.");
DEFINE_string(etcd_certfile, "", "The client certificate for the external etcd.");
DEFINE_string(etcd_keyfile, "", "That certificate's key.");
DEFINE_string(images, "", "Images that the node needs.");
DEFINE_string(image_pull_policy, "IfNotPresent", "Never, IfNotPresent or Always.");
DEFINE_bool(dry_run, false, "Say which images would be pulled, and pull none.");

DEFINE_string(output, "", "json prints JSON, for scripts.");

namespace deployment_controller::cli {
namespace {

struct Listing {
  const char* name;
  Group group;
  const char* placeholder = "";
  char letter = 0;
  const char* help = nullptr;  // For glog's flags, whose own texts assume its defaults.
};

constexpr Listing kListings[] = {
    {"kubeconfig", Group::kConnection, "FILE"},
    {"context", Group::kConnection, "NAME"},
    {"master", Group::kConnection, "URL"},
    {"namespace", Group::kConnection, "NAME", 'n'},

    {"mode", Group::kController, "MODE"},
    {"kube-api-qps", Group::kController, "NUMBER"},
    {"kube-api-burst", Group::kController, "COUNT"},
    {"concurrent-deployment-syncs", Group::kController, "COUNT"},
    {"min-resync-period", Group::kController, "DURATION"},
    {"watch-idle-timeout", Group::kController, "DURATION"},
    {"metrics-bind-address", Group::kController, "[HOST]:PORT"},
    {"ignore-preflight-errors", Group::kController, "CHECK,..."},

    {"leader-elect", Group::kLeaderElection},
    {"leader-elect-lease-duration", Group::kLeaderElection, "DURATION"},
    {"leader-elect-renew-deadline", Group::kLeaderElection, "DURATION"},
    {"leader-elect-retry-period", Group::kLeaderElection, "DURATION"},
    {"leader-elect-resource-name", Group::kLeaderElection, "NAME"},
    {"leader-elect-resource-namespace", Group::kLeaderElection, "NAME"},

    {"node", Group::kNode},
    {"node-name", Group::kNode, "NAME"},
    {"ports", Group::kNode, "PORT,..."},
    {"clean-paths", Group::kNode, "PATH,..."},
    {"cri-socket", Group::kNode, "PATH"},
    {"etcd-servers", Group::kNode, "URL,..."},
    {"etcd-cafile", Group::kNode, "FILE"},
    {"etcd-certfile", Group::kNode, "FILE"},
    {"etcd-keyfile", Group::kNode, "FILE"},
    {"images", Group::kNode, "IMAGE,..."},
    {"image-pull-policy", Group::kNode, "POLICY"},
    {"dry-run", Group::kNode},

    {"output", Group::kExplain, "FORMAT", 'o'},

    {"v", Group::kLogging, "LEVEL", 'v', "Log more detail: the higher, the more."},
    {"vmodule", Group::kLogging, "PATTERN=LEVEL,...", 0,
     "A level of its own for each source file that matches, such as reflector=4."},
    {"log_dir", Group::kLogging, "FOLDER", 0, "Log to files there, and not to standard error."},
    {"logtostderr", Group::kLogging, "", 0, "Log to standard error only, even with --log_dir."},
    {"alsologtostderr", Group::kLogging, "", 0, "Log to standard error as well as to files."},
    {"stderrthreshold", Group::kLogging, "SEVERITY", 0,
     "With files, copy lines this severe to standard error: INFO, WARNING, ERROR, FATAL, or 0 to "
     "3."},
    {"minloglevel", Group::kLogging, "SEVERITY", 0, "Drop lines that are less severe."},
    {"log_backtrace_at", Group::kLogging, "FILE:LINE", 0,
     "Add a stack trace to what that line logs."},
};

}  // namespace

std::vector<Flag> AllFlags() {
  std::vector<gflags::CommandLineFlagInfo> unlisted;
  gflags::GetAllFlags(&unlisted);

  std::vector<Flag> flags;
  for (const Listing& listing : kListings) {
    const gflags::CommandLineFlagInfo info = gflags::GetCommandLineFlagInfoOrDie(listing.name);
    flags.push_back({.name = listing.name,
                     .group = listing.group,
                     .placeholder = listing.placeholder,
                     .letter = listing.letter,
                     .help = listing.help != nullptr ? listing.help : info.description,
                     .type = info.type,
                     .default_value = info.default_value});
    std::erase_if(unlisted, [&](const auto& other) { return other.name == info.name; });
  }
  for (const gflags::CommandLineFlagInfo& info : unlisted) {
    // gflags' own, such as --helpxml and --flagfile, belong to the parser that we do not use.
    if (info.filename.find("gflags") != std::string::npos) continue;
    flags.push_back({.name = info.name, .type = info.type, .default_value = info.default_value});
  }
  return flags;
}

bool Accepts(Command command, Group group) {
  switch (group) {
    case Group::kConnection:
    case Group::kLogging:
      return true;
    // Preflight takes the daemon's own command line, to check exactly what would run.
    case Group::kController:
    case Group::kLeaderElection:
      return command == Command::kDaemon || command == Command::kPreflight;
    case Group::kNode:
      return command == Command::kPreflight;
    case Group::kExplain:
      return command == Command::kExplain;
  }
  return false;
}

std::string_view CommandWord(Command command) {
  switch (command) {
    case Command::kDaemon:
      return "";
    case Command::kPreflight:
      return "preflight";
    case Command::kExplain:
      return "explain";
    case Command::kVersion:
      return "version";
  }
  return "";
}

}  // namespace deployment_controller::cli
