#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace deployment_controller::preflight {

// How long a check waits for a server's answer.
inline constexpr std::chrono::seconds kRequestTime(10);

enum class Severity { kWarning, kError };

struct Finding {
  Severity severity;
  std::string problem;
  std::string remedy;
  // If this is set, the finding is reported even if a signal cut the check short.
  bool despite_interrupt = false;
};

using Findings = std::vector<Finding>;

inline Finding Warning(std::string problem, std::string remedy) {
  return {Severity::kWarning, std::move(problem), std::move(remedy)};
}

inline Finding Failure(std::string problem, std::string remedy) {
  return {Severity::kError, std::move(problem), std::move(remedy)};
}

struct Check {
  std::string name;
  std::function<Findings()> run;
};

struct Runner {
  // Runs every check, whatever the earlier ones found. Returns false if there is an error that is
  // not ignored, or if `stop` fired. The findings of a check that `stop` cuts short are dropped,
  // because they would report the interruption as a fault of the cluster.
  bool Run(const std::vector<Check>& checks) const;

  // Checks whose errors count as warnings, or "all". Letter case does not matter.
  std::vector<std::string> ignored;
  // Gets each finding as one printable line: "[ERROR Name]: problem; remedy".
  std::function<void(Severity, const std::string&)> report;
  std::stop_token stop;
};

}  // namespace deployment_controller::preflight
