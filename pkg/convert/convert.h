#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "kube/util/result.h"

// Turns manifests for Argo Rollouts or Flagger into plain ones, without a cluster.
//
// No safeguard is dropped in silence. One that cannot be converted becomes a manual gate, and a
// note names it, as well as each field that is not carried over. Whatever is kept means to kubectl
// what it meant before. Notes and errors have names and the addresses of Prometheus from the input
// in them, but no other values.
namespace deployment_controller::convert {

struct Source {
  std::string name;
  std::string text;
};

struct Converted {
  std::string manifests;
  std::string checks_file;  // Empty if no Deployment has checks.
  std::vector<std::string> notes;
};

// An error names the file and the line.
kube::Result<Converted> Convert(const std::vector<Source>& sources);

// The command. The file "-" is standard input. The checks go to the new file `checks_output`, or
// without one into a comment before the manifests. After an error, nothing has gone to `out`.
kube::Result<void> Run(const std::vector<std::string>& files, const std::string& checks_output,
                       std::ostream& out, std::ostream& notes);

}  // namespace deployment_controller::convert
