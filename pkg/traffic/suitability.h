#pragma once

#include <map>
#include <string>
#include <vector>

#include "rollout/model/router.h"
#include "traffic/layout.h"

// Whether a plan can use its routes, and what its user should know about them.
namespace deployment_controller::traffic {

inline constexpr size_t kMostServices = 32;

// What requests of their own have found out, beside the watched objects.
struct Inquiries {
  // The workload of each pod behind the user's Services that is not named as ours are, such as
  // "Deployment spot". It is empty for a pod that does not count.
  std::map<std::string, std::string> workloads;
  std::string refused_copy;  // Why the server has refused a policy's copy, or an empty text.
  // What counts pods that get no requests, such as "PodDisruptionBudget web".
  std::vector<std::string> pod_counters;
  bool lacks_ports = false;  // The templates of the ReplicaSets could not be read.
};

// The pods behind `service` that do not have the name of one of the Deployment's.
std::vector<std::string> StrangersBehind(const Layout& layout, const std::string& service);

// Sets the problem, the versions that are not selected, and the Warnings. The sides must be set.
void JudgeSuitability(const Layout& layout, const Inquiries& inquiries, rollout::Traffic& traffic);

// The ways on which requests reach the canary past our weights, as sentences.
std::vector<std::string> BypassesOf(const Layout& layout);

}  // namespace deployment_controller::traffic
