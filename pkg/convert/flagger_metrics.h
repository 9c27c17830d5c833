#pragma once

#include <string>
#include <vector>

#include "convert/field.h"
#include "convert/inventory.h"
#include "convert/release.h"

namespace deployment_controller::convert {

// A Canary, with the names that its defaults lead to.
struct FlaggerCanary {
  Object& object;
  Field spec;
  std::string provider;  // Empty if it is left to Flagger's own setting.
  std::string target;
  std::string service;
  std::vector<std::string> version_names;  // As in QuerySetting.
};

// Makes a check of one entry of `metrics`. An error completes a sentence that ends with "because".
kube::Result<void> ConvertFlaggerMetric(const FlaggerCanary& canary, const Field& metric,
                                        kube::Duration time_to_fail, Inventory& inventory,
                                        Release& release);

}  // namespace deployment_controller::convert
