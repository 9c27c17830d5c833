#pragma once

#include <gflags/gflags_declare.h>

#include <string>
#include <string_view>
#include <vector>

#include "cli/options.h"

// gflags holds the values. Only this package reads them: the rest of the program gets Options.
DECLARE_string(kubeconfig);
DECLARE_string(context);
DECLARE_string(master);
DECLARE_string(namespace);
DECLARE_string(mode);
DECLARE_double(kube_api_qps);
DECLARE_int32(kube_api_burst);
DECLARE_int32(concurrent_deployment_syncs);
DECLARE_string(min_resync_period);
DECLARE_string(watch_idle_timeout);
DECLARE_string(metrics_bind_address);
DECLARE_string(ignore_preflight_errors);
DECLARE_bool(leader_elect);
DECLARE_string(leader_elect_lease_duration);
DECLARE_string(leader_elect_renew_deadline);
DECLARE_string(leader_elect_retry_period);
DECLARE_string(leader_elect_resource_name);
DECLARE_string(leader_elect_resource_namespace);
DECLARE_bool(node);
DECLARE_string(node_name);
DECLARE_string(ports);
DECLARE_string(clean_paths);
DECLARE_string(cri_socket);
DECLARE_string(etcd_servers);
DECLARE_string(etcd_cafile);
DECLARE_string(etcd_certfile);
DECLARE_string(etcd_keyfile);
DECLARE_string(images);
DECLARE_string(image_pull_policy);
DECLARE_bool(dry_run);
DECLARE_string(output);

namespace deployment_controller::cli {

// In the order of --help.
enum class Group { kConnection, kController, kLeaderElection, kNode, kExplain, kLogging };

struct Flag {
  std::string name;  // As people write it: ours with dashes, glog's with underscores.
  Group group = Group::kLogging;
  std::string placeholder;  // What --help shows for the value. Empty for a switch.
  char letter = 0;          // Its short form, if any.
  std::string help;         // Empty for glog's rarer flags.
  std::string type;         // gflags' name for it, such as "int32".
  std::string default_value;

  bool IsSwitch() const { return type == "bool"; }
};

// Ours, then glog's.
std::vector<Flag> AllFlags();

bool Accepts(Command command, Group group);

// The word that selects `command`. Empty for the daemon.
std::string_view CommandWord(Command command);

}  // namespace deployment_controller::cli
