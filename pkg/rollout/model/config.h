#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "apps/config_map.h"
#include "apps/deployment.h"
#include "kube/util/clock.h"
#include "rollout/model/blindness.h"
#include "rollout/model/wait.h"

namespace deployment_controller::rollout {

// What is known of the ConfigMaps that concern one Deployment.
struct ConfigSources {
  // The ConfigMap, or null if it is known not to exist. It is empty if nothing is known of it.
  std::optional<const apps::ConfigMap*> Find(const std::string& name) const {
    const auto entry = looked_up.find(name);
    if (entry == looked_up.end() || (entry->second && entry->second->undecodable))
      return std::nullopt;
    return entry->second.get();
  }

  // It has null for a ConfigMap that does not exist, and nothing while they cannot be read.
  std::map<std::string, std::shared_ptr<const apps::ConfigMap>> looked_up;
  Blindness blindness;
  kube::api::ResourceVersion position;  // They are at least as new as this version.
  // The copies that the Deployment itself owns. They are among `looked_up`.
  std::vector<std::string> owned;
  // Only `explain` has these: a digest of each value, by the name of the ConfigMap and the key.
  std::map<std::string, std::map<std::string, std::string>> values;
};

// The input and the result of the stage in config/rolled_out.h.
struct Config {
  // The Deployment as it is stored. It is null where that stage does not run, because another
  // controller runs the rollouts.
  std::shared_ptr<const apps::Deployment> applied;
  ConfigSources sources;

  // The stage sets the rest. These are the copies that the rolled-out template names, sorted.
  std::vector<std::string> copies;
  std::string mark;  // What kObservedConfig should say. It is empty if the template is unchanged.
  // Why no revision may start. The rolled-out template is then one that no ReplicaSet has.
  std::optional<wait_for::ConfigMaps> wait;
  std::optional<kube::SteadyTime> settles_at;  // When the wait ends, if nothing changes again.
  // Why the latest revision is kept, although the settings or the ConfigMaps might ask for another.
  std::string deleted;        // The name of a ConfigMap that has gone.
  bool is_blind = false;      // Some ConfigMap cannot be read.
  bool switch_waits = false;  // A ConfigMap is to be turned on or off once the release has ended.
};

}  // namespace deployment_controller::rollout
