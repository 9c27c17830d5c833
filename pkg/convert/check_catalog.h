#pragma once

#include <map>
#include <string>
#include <vector>

#include "convert/bounds.h"
#include "kube/util/result.h"

namespace deployment_controller::convert {

// The entries for the checks file that a run has made.
class CheckCatalog {
 public:
  struct Metric {
    std::string name;
    std::string address;  // Of Prometheus. It is empty if the source does not say.
    std::string query;
    std::vector<Bound> bounds;
  };

  // Adds the metric's limits to a Deployment's `limits`, if the daemon would take both them and the
  // entry. Returns the check's name. An error completes a sentence that ends with "because".
  kube::Result<std::string> Add(const Metric& metric, std::vector<std::string>& limits);

  bool knows_address() const { return !address_.empty(); }

  // A whole checks file, or nothing if there are no entries.
  std::string FileText() const;

 private:
  std::string address_;
  std::map<std::string, std::string> queries_;  // By the name of the check.
};

// `text` in lower case, with a dash for whatever a name cannot have, and cut to `longest` bytes.
std::string AsName(const std::string& text, size_t longest);

// Six hexadecimal digits that tell texts apart.
std::string Fingerprint(const std::string& text);

}  // namespace deployment_controller::convert
