#pragma once

#include <string>

namespace kube::test {

// The path of one of this build's programs, such as "deployment-controller". A test's target must
// depend on the programs that it runs.
std::string BuiltProgram(const std::string& name);

// The path of a file of the checkout, such as "deploy/manage".
std::string SourceFile(const std::string& relative);

}  // namespace kube::test
