#pragma once

#include <string>

#include "traffic/writes.h"

namespace deployment_controller::traffic {

// A merge patch, with the Service's version as its precondition.
std::string EncodePatch(const SelectorEdit& edit);

// The settings of `service`, with other targets for the ports that `targets` names.
std::string SettingsWith(const Service& service, const apps::StringMap& targets);

// The new Service, or such a patch of the existing one.
std::string EncodeWrite(const TwinWrite& write);

}  // namespace deployment_controller::traffic
