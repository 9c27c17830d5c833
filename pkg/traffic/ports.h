#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "apps/string_map.h"
#include "traffic/objects.h"

// A release may rename or move a container's port together with the targetPort that leads to it.
// The user's Service then suits only one version, and the other needs targets of its own.
namespace deployment_controller::traffic {

struct ContainerPort {
  std::string name;
  int64_t number = 0;
  std::string protocol = "TCP";
};

// What the template of a ReplicaSet says about its pods' ports. A pod may listen on others too.
struct VersionPorts {
  std::vector<ContainerPort> declared;
  std::set<int64_t> probed;  // The kubelet calls these, so a ready pod surely listens on them.
  std::string created;       // Of the ReplicaSet, as the server writes it, which sorts by time.

  bool Has(const ServicePort& port) const;
};

// By ReplicaSet. One whose template has not been read is missing.
using KnownPorts = std::map<std::string, VersionPorts>;

// One of the user's Services, and the versions behind it.
struct PortScene {
  const Service& service;
  const ServicePorts& ports;  // As the user wrote them.
  std::set<int64_t> routed;   // Those that the plan's routes use. Without any, all may be in use.
  const KnownPorts& known;
  // Those that have pods or may get some, the present one first.
  std::vector<std::string> versions;
  std::string stable;  // Empty at rest.
};

// How the user's ports lead to one version.
struct PortFit {
  apps::StringMap targets;  // By the name of the Service's port: each that differs from the user's.
  std::string missed;       // A target of the user's that is in use, and that the version lacks.
  std::string doubted;      // Another such, of which it cannot be told what the version has for it.
};

// `twin` is the version's copy of the Service, or null. It remembers the targets of earlier days.
PortFit FitPorts(const PortScene& scene, const std::string& version, const Service* twin);

// The targets to write, so that `service` has the user's `ports` with those of `fit`.
apps::StringMap TargetsToChange(const Service& service, const ServicePorts& ports,
                                const PortFit& fit);

}  // namespace deployment_controller::traffic
