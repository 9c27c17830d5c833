#include "cli/version.h"

namespace kube::cli {

std::string Version() { return KUBE_VERSION; }

std::string Transport() { return KUBE_TRANSPORT_NAME; }

std::string UserAgent() { return std::string(kProgram) + '/' + Version(); }

}  // namespace kube::cli
