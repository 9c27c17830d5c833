#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/limit.h"
#include "analysis/query.h"

namespace deployment_controller::analysis {

// A header whose value comes from a file.
struct SecretHeader {
  std::string name;
  std::string file;
  std::string prefix;                   // It stands before the secret, as "Bearer " does.
  std::optional<std::string> username;  // For basic authentication. The file has the password.
};

struct PrometheusSettings {
  std::string url;
  std::string ca_file;
  std::vector<std::pair<std::string, std::string>> headers;  // They may hold secrets.
  std::vector<SecretHeader> secret_headers;
  kube::Duration timeout = std::chrono::seconds(10);
  int queries_per_second = 50;
};

struct Check {
  Query value;                          // For a ratio, this is the query `bad`.
  std::optional<Query> total;           // Only a ratio has it.
  std::vector<std::string> parameters;  // In lower case.

  bool Uses(Query::Variable variable) const {
    return value.Uses(variable) || (total && total->Uses(variable));
  }
  bool Admits(const std::string& parameter, const std::string& argument) const {
    return value.Admits(parameter, argument) && (!total || total->Admits(parameter, argument));
  }
  // Whether its result for the canary can differ from that for stable.
  bool TellsVersionsApart() const;
  // A mistake in its queries that Prometheus takes, and that lets a canary pass. It completes a
  // sentence that begins "a query", and is empty if there is none.
  std::string Flaw() const;
};

// What --checks-file holds.
struct ChecksFile {
  PrometheusSettings prometheus;
  kube::Duration interval = std::chrono::seconds(30);
  std::map<std::string, Check> checks;  // By the name in lower case.

  // The limits of a `checks` annotation, if all of them can be followed. An error quotes the check
  // at fault, and completes "The plan cannot be followed:". If `lenient`, a limit whose queries are
  // flawed, or cannot tell the versions apart for a multiple, is left out instead.
  kube::Result<std::vector<Limit>> LimitsOf(std::string_view annotation,
                                            bool lenient = false) const;
};

// `text` is the content of `path`. The files that it names must be usable, and relative paths start
// at its folder. An error names the file, the line and the key, and never quotes a header's value.
kube::Result<ChecksFile> ParseChecksFile(const std::string& path, const std::string& text);

kube::Result<ChecksFile> LoadChecksFile(const std::string& path);

}  // namespace deployment_controller::analysis
