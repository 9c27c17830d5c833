#include "test/support/cluster/programs.h"

namespace kube::test {

std::string BuiltProgram(const std::string& name) { return KUBE_PROGRAM_DIR "/" + name; }

std::string SourceFile(const std::string& relative) { return KUBE_SOURCE_DIR "/" + relative; }

}  // namespace kube::test
