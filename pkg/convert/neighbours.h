#pragma once

#include <map>
#include <string>

#include "convert/inventory.h"

namespace deployment_controller::convert {

// What the conversions mean for the objects around them. It is gathered first, so that one pass
// over the input does it all.
class Neighbours {
 public:
  // Autoscalers of this Rollout are to scale that Deployment.
  void Retarget(const Object& rollout, const std::string& deployment);
  // Backends of the Service `retired` are to join those of `kept`. If `retired` served users, as
  // Flagger's primary does, `kept` also takes its place where it stands alone.
  void Retire(const Object& source, const std::string& retired, const std::string& kept,
              bool served_users);

  void Apply(Inventory& inventory) const;

 private:
  struct Retirement {
    std::string kept;
    bool served_users = false;
  };
  // By name, and then by namespace.
  template <typename Value>
  using ByName = std::map<std::string, std::map<std::string, Value>>;

  void PointAtDeployment(Object& autoscaler, Inventory& inventory) const;
  void JoinBackends(const Object& route, Node& rule) const;
  void DropUnusedServices(Inventory& inventory) const;

  ByName<std::string> deployments_;
  ByName<Retirement> retired_;
};

}  // namespace deployment_controller::convert
