#include "cli/version.h"

#include "apps/field_manager.h"

namespace deployment_controller::cli {

std::string Version() { return KUBE_VERSION; }

std::string Transport() { return KUBE_TRANSPORT_NAME; }

std::string UserAgent() { return std::string(apps::kFieldManager) + '/' + Version(); }

}  // namespace deployment_controller::cli
