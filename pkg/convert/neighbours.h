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
  // No pod will have this label with -primary after its value, once Flagger's primary is deleted.
  void RetirePrimaryLabel(const std::string& key, const std::string& value);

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
  void JoinBackends(const Object& route, Node& rule, Inventory& inventory) const;
  void NotePrimarySelectors(const Object& object, Inventory& inventory) const;
  void DropUnusedServices(Inventory& inventory) const;

  ByName<std::string> deployments_;
  ByName<Retirement> retired_;
  // The label's key, by the primary's value. A selector may reach into any namespace.
  std::map<std::string, std::string> primary_labels_;
};

}  // namespace deployment_controller::convert
