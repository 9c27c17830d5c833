#pragma once

#include <functional>
#include <string>
#include <string_view>
#include "test/simulation/histories/stage.h"

namespace deployment_controller::simulation {

// What people and tools do to the Deployments and ConfigMaps of the namespace "shop".
class ShopKeeper {
 public:
  explicit ShopKeeper(Stage& stage) : stage_(stage) {}

  // Creates the Namespace, the ConfigMaps and the Deployments. Without `plan`, they have none.
  void Open(int members, const std::function<std::string()>& plan, bool is_group, bool has_config);
  // Does any one thing.
  void Act();
  // Gives every Deployment a healthy template, and everything that it needs to go out.
  void MendEverything();
  void ReleaseImage(int image);
  void Command(std::string_view verb);

  void Put(const std::string& name, const std::string& colour);
  void Commit(DeploymentRecord& deployment, std::string_view verb);

 private:
  void EditConfigMaps(DeploymentRecord& deployment);
  void EditDeployment(DeploymentRecord& deployment);
  void Prune(DeploymentRecord& deployment);
  void Vandalize();
  void MeddleWithTests();
  void Undo(DeploymentRecord& deployment);
  std::string AnyColour();

  Stage& stage_;
  World& world_ = stage_.world;
  Random& random_ = world_.random;
};

}  // namespace deployment_controller::simulation
