#pragma once

#include <optional>
#include <string>

#include "preflight/permissions.h"
#include "preflight/release.h"

// The JSON that the checks send and read. A reply of any other shape reads as a no.
namespace deployment_controller::preflight {

std::string EncodeAccessReview(const Permission& permission, const std::string& verb);
bool ReviewAllows(const std::string& reply);

// A Deployment that no controller makes a ReplicaSet for, but that any reports on.
std::string EncodeProbeDeployment(const std::string& name);

// The field manager that set the Deployment's status.observedGeneration. Empty if none has.
std::string WhoObserved(const std::string& deployment);

// The version under `key` in a server's reply to GET /version.
std::optional<Release> ReleaseInReply(const std::string& reply, const char* key);

}  // namespace deployment_controller::preflight
