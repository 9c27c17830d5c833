#pragma once

#include <chrono>
#include <string>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube::leaderelection {

// The host's name and a random suffix.
std::string UniqueIdentity();

struct Options {
  // The namespace and name of the Lease. The account needs get, create and update on it.
  std::string ns;
  std::string name;

  // Two processes with one identity would both lead.
  std::string identity = UniqueIdentity();

  Duration lease_duration = std::chrono::seconds(15);  // How long others wait for a silent leader.
  Duration renew_deadline = std::chrono::seconds(10);  // How long it leads without a renewal.
  Duration retry_period = std::chrono::seconds(2);     // How often the leader renews.
};

// Requires names, and lease_duration > renew_deadline > 1.2 x retry_period > 0.
Result<void> Validate(const Options& options);

}  // namespace kube::leaderelection
